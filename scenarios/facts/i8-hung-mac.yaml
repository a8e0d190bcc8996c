# I8: it is still "running"; a move brings it back with its disks.
name: i8-hung-mac
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, outside: hang, target: i-0c00000000000000c}
  - {at: 5m, run: "relaunch i-0c00000000000000c --strategy move --host h-0b00000000000000b"}
expect:
  status: succeeded
  terminated: 0
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
