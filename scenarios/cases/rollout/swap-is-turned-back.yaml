# A swap cannot be stopped, so the old root goes back in as soon as it has ended.
# says: Rolled back: i-0c00000000000000a is in service on ami-0aaaaaaaaaaaaaaa1
name: swap-is-turned-back
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts: [{id: h-0a00000000000000a}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000a --image ami-0bbbbbbbbbbbbbbb2"}
  - {at: 1m, run: "ops cancel {operation} --rollback", exit: 0}
expect: {errorCode: Cancelled, swapped: 2, onImage.ami-0aaaaaaaaaaaaaaa1: 1}
