# One zone is sold out, so the hosts come from the other.
name: other-zone
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 1h
zones: [{name: us-east-1a, capacity: 0}, {name: us-east-1b}]
config: {capacity: {ci: {maxHosts: 4, min: 3}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, min: 0, max: 4, zones: [us-east-1a, us-east-1b], tags: {"macwarden:managed": "true"}}]
expect: {hostsAllocated: 2, launched: 2}
