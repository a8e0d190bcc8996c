# I10: a large root that loads lazily, shown here as a boot of 35 minutes, is not rolled back.
name: i10-slow-first-boot
timings: {boot: 35m}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, rootGiB: 1000}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace --host h-0a00000000000000a --host h-0b00000000000000b"}
expect:
  status: succeeded
  launched: 1
  minutes: {min: 45, max: 47}
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
