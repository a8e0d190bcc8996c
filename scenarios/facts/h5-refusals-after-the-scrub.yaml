# H5: the host refuses launches for longer than --settle; they are tried again.
name: h5-refusals-after-the-scrub
timings: {settle: 9m}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace"}
expect:
  status: succeeded
  failedLaunches: {min: 1}
  launched: 1
  minutes: {min: 141, max: 143}
