# I7: a stopped Mac takes another host and family, and keeps its disks.
name: i7-move-between-families
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b, type: mac-m4.metal}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --type mac-m4.metal --host h-0b00000000000000b"}
expect:
  status: succeeded
  strategy: move
  terminated: 0
  onType.mac-m4.metal: 1
