# With no drain document, only a Mac whose CPU is idle is retired.
name: no-drain
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 90m
config: {capacity: {ci: {maxHosts: 3, schedule: [{when: Mon-Sun 08:00-09:30, macs: 3}]}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3, min: 0, max: 3, tags: {"macwarden:managed": "true"}}]
jobs: [{group: ci, at: 5m, count: 1, takes: 3h}]
expect: {jobs.killed: 0, terminated: 2}
