# says: The group "ci" is to have 3 Macs from
# says: AWS has no mac2.metal host to allocate
name: window-opens-short
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 50m
zones: [{name: us-east-1a, capacity: 1}]
config: {capacity: {ci: {maxHosts: 3, timeZone: Europe/Berlin, schedule: [{when: Mon-Sun 11:00-18:00, macs: 3}]}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, min: 0, max: 4, tags: {"macwarden:managed": "true"}}]
expect: {hostsAllocated: 1, calls.AllocateHosts: {min: 11}}
