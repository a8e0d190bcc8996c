# A parked Mac is not started unasked, and the stack releases its host.
name: parked-stays-parked
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", "macwarden:relaunch": always}}
steps:
  - {at: 0m, run: "park i-0c00000000000000c"}
until: 135m
expect:
  status: succeeded
  hostsReleased: 1
  calls.StartInstances: 0
