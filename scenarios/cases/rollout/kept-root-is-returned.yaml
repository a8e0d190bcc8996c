# It needs no image, and the newer root is kept in its turn.
# says: to its old root vol-
# says: has already undone its last change
name: kept-root-is-returned
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts: [{id: h-0a00000000000000a}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1, tags: {role: build}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000a --image ami-0bbbbbbbbbbbbbbb2", exit: 0}
  - {at: 30m, outside: deregister-image, target: ami-0aaaaaaaaaaaaaaa1}
  - {at: 40m, run: "rollback i-0c00000000000000a", exit: 0}
  - {at: 1h, run: "rollback i-0c00000000000000a", exit: 1}
expect: {swapped: 2, calls.DeleteVolume: 0, onImage.ami-0aaaaaaaaaaaaaaa1: 1}
