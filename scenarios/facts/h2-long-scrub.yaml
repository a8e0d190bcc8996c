# H2: the default timeout outlasts a scrub of four and a half hours.
name: h2-long-scrub
timings: {scrub: 4h30m}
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
  minutes: {min: 295, max: 297}
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
