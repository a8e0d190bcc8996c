# Builds come while both Macs are being drained, so they go back to work.
name: retirement-is-called-off
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 1h
documents: [{name: undrain}]
config: {capacity: {ci: {maxHosts: 2, lead: 5m, schedule: [{when: Mon-Sun 08:00-09:10, macs: 2}], queue: {buildkite: {org: example, queue: ci}}}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, min: 0, max: 3, drain: 20m, tags: {"macwarden:managed": "true", "macwarden:undrain": undrain}}]
jobs: [{group: ci, at: 22m, count: 2, takes: 60m}]
expect: {terminated: 0, jobs.done: 2, jobs.waitMax: {max: 5}}
