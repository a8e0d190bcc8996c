# A second command leaves the first alone.
# says: is busy with operation
name: busy
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2", exit: 0}
  - {at: 5m, run: "relaunch i-0c00000000000000c", exit: 1}
expect:
  errorCode: Busy
  swapped: 1
