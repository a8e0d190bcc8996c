# I7: if a stopped Mac cannot change its family after all, it is replaced.
name: i7-no-move-between-families
assume: {moveBetweenFamilies: false}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b, type: mac-m4.metal}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1, tags: {"macwarden:drain": drain}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --type mac-m4.metal --host h-0b00000000000000b"}
expect:
  status: succeeded
  onType.mac-m4.metal: 1
  strategy: replace
  swapped: 1
