# No lost reply, crash or repeated event buys a host beyond maxHosts.
name: spike-with-faults
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 90m
faults: {throttle: 0.1, loseReply: 0.25, crash: 0.05, duplicateEvents: 0.5}
timings: {stale: 30s}
config: {capacity: {ci: {maxHosts: 6, queue: {buildkite: {org: example, queue: ci}}}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, min: 0, max: 50, drain: 1m, tags: {"macwarden:managed": "true"}}]
jobs: [{group: ci, at: 1m, count: 200, takes: 2m}]
expect: {hostsAllocated: 5, launched: 5, jobs.killed: 0}
