# H12: a type that no list has yet works like any other Mac.
name: h12-next-years-type
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b, type: mac-m9.metal}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --type mac-m9.metal --host h-0b00000000000000b"}
expect:
  status: succeeded
  strategy: move
  onType.mac-m9.metal: 1
