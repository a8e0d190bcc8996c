# A pause holds purchases and retirements back.
name: paused
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 40m
config: {capacity: {ci: {maxHosts: 4, schedule: [{when: Mon-Sun 10:10-18:00, macs: 4}], min: 2}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, min: 0, max: 4, drain: 1m, tags: {"macwarden:managed": "true"}}]
steps: [{at: 0m, run: pause}]
expect: {hostsAllocated: 0, terminated: 0}
