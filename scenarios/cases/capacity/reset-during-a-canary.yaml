# Until the canary is approved, every other Mac is reset to the old image.
name: reset-during-a-canary
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 3h
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3, afterJob: reset, drain: 1m, tags: {"macwarden:managed": "true"}}]
jobs: [{group: ci, at: 0m, count: 12, takes: 20m}]
steps:
  - {at: 5m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --canary 1 --hold --detach"}
  - {at: 100m, run: "ops cancel {operation} --rollback"}
expect: {onImage.ami-0aaaaaaaaaaaaaaa1: 3, terminated: 0, jobs.done: 12, jobs.killed: 0}
