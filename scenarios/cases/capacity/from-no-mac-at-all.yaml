# The group has no host, and places its Macs by auto-placement.
name: from-no-mac-at-all
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 50m
config: {capacity: {ci: {maxHosts: 2, queue: {buildkite: {org: example, queue: ci}}}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 0, min: 0, max: 2, autoPlacement: true, drain: 1m, tags: {"macwarden:managed": "true"}}]
jobs: [{group: ci, at: 10m, count: 1, takes: 10m}]
expect: {hostsAllocated: 1, jobs.done: 1, jobs.waitMax: {max: 15}, terminated: 0}
