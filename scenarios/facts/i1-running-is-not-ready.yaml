# I1: done means that status checks pass, 20 minutes after "running".
name: i1-running-is-not-ready
timings: {boot: 20m}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, state: stopped}
steps:
  - {at: 0m, run: "start i-0c00000000000000c"}
expect:
  status: succeeded
  minutes: {min: 20, max: 21}
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
