# The group had this host before its policy. The policy replaces it, so the pool's budget must not do so too.
name: failed-host-in-a-pool
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
until: 2h
config: {pools: {ci: {budget: 1}}, capacity: {ci: {maxHosts: 3, min: 2}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, min: 0, max: 2, tags: {"macwarden:managed": "true", "macwarden:pool": ci}}]
steps: [{at: 5m, outside: fail-host, target: ci}]
expect: {hostsAllocated: 1, onImage.ami-0aaaaaaaaaaaaaaa1: 2}
