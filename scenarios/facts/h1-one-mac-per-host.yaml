# H1: a successor cannot share the host, so a surge with no other is refused.
name: h1-one-mac-per-host
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy surge"}
expect:
  status: failed
  errorCode: NoCapacity
  failedLaunches: 0
  minInService: 1
