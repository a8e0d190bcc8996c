# It overrides --no-rollback, which is about failures.
# says: Rolled back: the group
# says: was rolled back already
name: cancelled-with-a-rollback
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3, max: 4, spareHosts: 1}]
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --no-rollback", exit: 1}
  - {at: 20m, run: "ops cancel {operation} --rollback", exit: 0}
  - {at: 2h, outside: set-desired, target: ci, value: 4}
  - {at: 3h, run: "rollback ci", exit: 1}
  - {at: 3h1m, run: "ops cancel {operation} --rollback", exit: 2}
expect: {errorCode: Cancelled, swapped: 4, minInService: 2, onImage.ami-0aaaaaaaaaaaaaaa1: 4}
