# The member launched afterwards has the new image too.
name: default-version
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, max: 3, spareHosts: 1, version: $Default}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2"}
  - {at: 1h, outside: set-desired, target: ci, value: 3}
expect:
  status: succeeded
  onImage.ami-0bbbbbbbbbbbbbbb2: 3
