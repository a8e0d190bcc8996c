# Auto Scaling is left nothing to rebalance.
name: shrinks-evenly-over-zones
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 40m
zones: [{name: us-east-1a}, {name: us-east-1b}]
timings: {scrub: 10m}
config: {capacity: {ci: {maxHosts: 6, min: 2}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 6, min: 0, max: 6, zones: [us-east-1a, us-east-1b], drain: 1m, tags: {"macwarden:managed": "true"}}]
expect: {terminated: 4, launched: 0, rebalanced: 0, hostsReleased: 4}
