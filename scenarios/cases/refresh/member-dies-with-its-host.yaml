# The rest are refreshed, and the group is left to replace it in its usual way.
# says: is down, and no host is free for its successor
name: member-dies-with-its-host
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4, autoAllocate: true}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 25"}
  - {at: 5m, outside: fail-host, target: ci}
expect:
  status: succeeded
  groups.ci.desired: 4
  onImage.ami-0bbbbbbbbbbbbbbb2: 4
