# I9: the agent connects 5 minutes after status checks pass, and then finds set-up broken.
name: i9-checks-pass-too-early
timings: {agent: 5m}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, setupFails: true}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:ready": check-runner}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2"}
expect:
  status: failed
  errorCode: Unhealthy
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
