# I3: reads lag by up to 30 seconds, and a new id is unknown for as long.
name: i3-stale-reads
timings: {stale: 30s}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace --host h-0a00000000000000a --host h-0b00000000000000b"}
expect:
  status: succeeded
  launched: 1
  terminated: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
