# Of three idle hosts, the pool keeps two.
name: warm-minimum
engine: aws
config: {pools: {build: {warm: 2}}}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true", "macwarden:pool": build, "macwarden:release": idle}}
  - {id: h-0b00000000000000b, tags: {"macwarden:managed": "true", "macwarden:pool": build, "macwarden:release": idle}}
  - {id: h-0c00000000000000c, tags: {"macwarden:managed": "true", "macwarden:pool": build, "macwarden:release": idle}}
until: 10m
expect:
  hostsReleased: 1
