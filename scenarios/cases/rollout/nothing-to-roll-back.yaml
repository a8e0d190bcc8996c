# Before any refresh, once the image is gone, and for a Mac that was never changed.
# says: no finished refresh of it is on record
# says: no finished change of it is on record
# says: its image ami-0aaaaaaaaaaaaaaa1 is gone
# says: its old root has been deleted
# says: Nothing was changed.
name: nothing-to-roll-back
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1}]
hosts: [{id: h-0a00000000000000a}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
steps:
  - {at: 0m, run: "rollback ci", exit: 1}
  - {at: 0m, run: "rollback i-0c00000000000000a", exit: 1}
  - {at: 0m, run: "rollback --tag role=build", exit: 1}
  - {at: 1m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2", exit: 0}
  - {at: 2m, run: "relaunch i-0c00000000000000a --image ami-0bbbbbbbbbbbbbbb2 --delete-root", exit: 0}
  - {at: 30m, outside: deregister-image, target: ami-0aaaaaaaaaaaaaaa1}
  - {at: 40m, run: "rollback ci", exit: 1}
  - {at: 40m, run: "rollback i-0c00000000000000a", exit: 1}
expect: {errorCode: NotFound, swapped: 2, calls.CreateLaunchTemplateVersion: 1, onImage.ami-0bbbbbbbbbbbbbbb2: 2}
