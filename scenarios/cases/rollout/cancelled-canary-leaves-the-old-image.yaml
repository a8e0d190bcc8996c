# An image whose canary has not passed is not left for the group to launch.
name: cancelled-canary-leaves-the-old-image
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, max: 3, spareHosts: 1}]
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --canary 1 --bake-time 1h"}
  - {at: 30m, run: "ops cancel {operation}"}
  - {at: 1h, outside: set-desired, target: ci, value: 3}
  - {at: 90m, run: "rollback ci", exit: 0}
expect: {errorCode: Cancelled, swapped: 2, terminated: 0, onImage.ami-0aaaaaaaaaaaaaaa1: 3}
