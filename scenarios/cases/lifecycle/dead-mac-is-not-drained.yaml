# There is nobody to answer.
# says: is not drained
name: dead-mac-is-not-drained
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:drain": drain}}
steps:
  - {at: 0m, outside: hang, target: i-0c00000000000000c}
  - {at: 10m, run: "relaunch i-0c00000000000000c --host h-0b00000000000000b"}
expect:
  status: succeeded
  minutes: {max: 40}
