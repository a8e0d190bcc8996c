# H15: AWS moves the Mac to a host of its own choosing, and macwarden keeps out of the way.
name: h15-host-recovery
engine: aws
until: 1h
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
hosts:
  - {id: h-0a00000000000000a, recovery: true, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", "macwarden:relaunch": always}}
steps:
  - {at: 10m, outside: fail-host, target: h-0a00000000000000a}
expect:
  hostsAllocated: 1
  calls.StopInstances: 0
  launched: 0
  terminated: 0
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
