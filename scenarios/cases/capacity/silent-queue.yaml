# A metric that is missing never shrinks a fleet.
# says: No Mac of the group "ci" is retired and no host released until its queue can be read again.
name: silent-queue
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 2h
config: {capacity: {ci: {maxHosts: 3, queue: {buildkite: {org: example, queue: mistyped}}}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, spareHosts: 1, min: 0, max: 4, drain: 1m, tags: {"macwarden:managed": "true"}}]
expect: {terminated: 0, hostsReleased: 0}
