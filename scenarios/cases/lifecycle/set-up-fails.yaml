# Status checks pass, the ready document does not, and the old image comes back.
name: set-up-fails
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, setupFails: true}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:ready": ready}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2"}
expect:
  errorCode: Unhealthy
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
