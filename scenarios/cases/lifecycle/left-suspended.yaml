# The alarm has its metric.
name: left-suspended
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, suspended: [ReplaceUnhealthy], tags: {"macwarden:managed": "true"}}
until: 3m
expect:
  status: none
  stack.peaks.GroupsLeftSuspended: 1
