# The busy Mac is drained, the idle ones go first, and keepHosts stay.
name: long-build-outlasts-the-window
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 5h
faults: {loseReply: 0.2}
config: {capacity: {ci: {maxHosts: 4, keepHosts: 1, schedule: [{when: Mon-Sun 08:00-09:30, macs: 4}]}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4, min: 0, max: 4, drain: 1m, tags: {"macwarden:managed": "true"}}]
jobs: [{group: ci, at: 5m, count: 2, takes: 2h}]
expect: {jobs.done: 2, jobs.killed: 0, terminated: 3, launched: 0, hostsReleased: 3, hostsAllocated: 0}
