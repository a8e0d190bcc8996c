# Unless it is parked.
# says: macwarden park
name: stopped-mac-keeps-its-host
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true", "macwarden:release": idle}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, state: stopped, affinity: host}
steps:
  - {at: 5m, run: "hosts release h-0a00000000000000a", exit: 1}
until: 10m
expect:
  hostsReleased: 0
