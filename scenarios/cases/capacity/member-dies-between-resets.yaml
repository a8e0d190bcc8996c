# Resets pause, so that the group can replace the Mac that hangs.
name: member-dies-between-resets
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 3h
timings: {scrub: 10m}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3, afterJob: reset, tags: {"macwarden:managed": "true"}}]
jobs: [{group: ci, at: 0m, count: 1, takes: 3m}, {group: ci, at: 2m, every: 8m, times: 12, takes: 3m}]
steps: [{at: 1m, outside: hang, target: ci}]
expect: {terminated: 1, launched: 1, onImage.ami-0aaaaaaaaaaaaaaa1: 3}
