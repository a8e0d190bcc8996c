# says: macwarden would allocate 2 hosts for the capacity policy of the group "ci"
# says: macwarden would retire 1 Mac for the capacity policy of the group "idle"
name: observe-only
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 20m
config: {observeOnly: true, capacity: {ci: {maxHosts: 3, min: 3}, idle: {maxHosts: 2}}}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, min: 0, max: 4, tags: {"macwarden:managed": "true"}}
  - {name: idle, image: ami-0aaaaaaaaaaaaaaa1, size: 1, min: 0, max: 4, drain: 1m, tags: {"macwarden:managed": "true"}}
expect: {hostsAllocated: 0, terminated: 0}
