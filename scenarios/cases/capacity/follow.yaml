# Another scaler grows the group and shrinks it. The termination policy ends the Macs on the two old hosts, which can then be released.
name: follow
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 4h
config: {capacity: {ci: {maxHosts: 4, follow: true}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, min: 0, max: 9, tags: {"macwarden:managed": "true"}}]
steps:
  - {at: 5m, outside: set-desired, target: ci, value: 9}
  - {at: 50m, outside: set-desired, target: ci, value: 2}
expect: {hostsAllocated: 2, launched: 2, terminated: 2, hostsReleased: 2}
