# The launch comes with the host, not when a back-off of half an hour ends.
name: short-group-is-prompted
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, tags: {"macwarden:managed": "true"}}
steps:
  - {at: 0m, outside: terminate, target: ci}
until: 137m
expect:
  launched: 1
  stack.peaks.GroupsBelowDesired: 1
  calls.UpdateAutoScalingGroup: {min: 1, max: 2}
