# The root from before the first reset is kept, and the roots that resets made are not.
# says: "instanceId": "i-0c00000000000000c"
name: reset-of-a-standalone-mac
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 1h
hosts: [{id: h-0a00000000000000a}]
instances: [{id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true"}}]
steps:
  - {at: 1m, outside: tag, target: i-0c00000000000000c, value: "macwarden:reset=now"}
  - {at: 25m, outside: tag, target: i-0c00000000000000c, value: "macwarden:reset=now"}
  - {at: 55m, run: "roots list"}
expect: {swapped: 2, terminated: 0, calls.DeleteVolume: 1}
