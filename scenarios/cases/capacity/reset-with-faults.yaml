# The events are lost, so the sweep begins each reset.
name: reset-with-faults
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 3h
faults: {throttle: 0.1, loseReply: 0.15, crash: 0.03, dropEvents: 0.7, duplicateEvents: 0.3}
timings: {stale: 30s}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, afterJob: reset, tags: {"macwarden:managed": "true"}}]
jobs: [{group: ci, at: 0m, count: 6, takes: 10m}]
expect: {swapped: 6, terminated: 0, jobs.done: 6, jobs.killed: 0}
