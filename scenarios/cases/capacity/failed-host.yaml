# The policy buys another host once the failed one no longer counts.
name: failed-host
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 2h
config: {capacity: {ci: {maxHosts: 2, min: 2}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, min: 0, max: 2, tags: {"macwarden:managed": "true"}}]
steps: [{at: 5m, outside: fail-host, target: ci}]
expect: {hostsAllocated: 1, onImage.ami-0aaaaaaaaaaaaaaa1: 2}
