# says: no Auto Scaling group of that name has the tag macwarden:managed=true
name: no-such-group
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 10m
config: {capacity: {ci: {maxHosts: 3, min: 3}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1}]
expect: {hostsAllocated: 0}
