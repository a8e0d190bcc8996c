# Only the template changes.
name: empty-group
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 0, max: 1, spareHosts: 1}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2"}
  - {at: 5m, outside: set-desired, target: ci, value: 1}
expect:
  status: succeeded
  minutes: {max: 1}
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
