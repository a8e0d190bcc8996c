# A single Mac is drained before its swap, and checked after it.
name: one-mac-drains
documents: [{name: drain, takes: 30m}, {name: ready, takes: 2m}]
faults: {loseReply: 0.2}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:drain": drain, "macwarden:ready": ready}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2"}
expect:
  status: succeeded
  minutes: {min: 47, max: 52}
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
