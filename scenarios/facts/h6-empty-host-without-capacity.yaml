# H6: the spare lists no instance and never has room, so the scrub is the quicker way.
name: h6-empty-host-without-capacity
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b, noCapacity: true}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace --host h-0a00000000000000a --host h-0b00000000000000b"}
expect:
  status: succeeded
  failedLaunches: {max: 1}
  minutes: {min: 135, max: 137}
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
