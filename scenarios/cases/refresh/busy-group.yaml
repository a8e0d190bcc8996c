# The second refresh learns the id of the first.
# says: is busy with operation
name: busy-group
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2", exit: 0}
  - {at: 5m, run: "refresh ci --min-healthy 50", exit: 1}
expect:
  errorCode: Busy
  onImage.ami-0bbbbbbbbbbbbbbb2: 2
