# The new image is never launched.
name: replace-is-turned-back-in-its-scrub
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
timings: {scrub: 30m}
hosts: [{id: h-0a00000000000000a}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1, elasticIp: true, tags: {role: build}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000a --image ami-0bbbbbbbbbbbbbbb2 --strategy replace"}
  - {at: 20m, run: "ops cancel {operation} --rollback", exit: 0}
expect: {errorCode: Cancelled, launched: 1, swapped: 1, onImage.ami-0aaaaaaaaaaaaaaa1: 1}
