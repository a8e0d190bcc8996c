# Macs that are being reset count as supply, and are not retired.
name: resets-under-a-queue-policy
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 2h
config: {capacity: {ci: {maxHosts: 3, min: 1, queue: {buildkite: {org: example, queue: ci}}}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, min: 0, max: 3, afterJob: reset, drain: 1m, tags: {"macwarden:managed": "true"}}]
jobs: [{group: ci, at: 1m, count: 6, takes: 10m}]
expect: {hostsAllocated: 2, jobs.done: 6, jobs.killed: 0, swapped: 6, terminated: 1}
