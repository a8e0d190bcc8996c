# H9: a released host is still described, and a pending one is found without a filter.
name: h9-released-host-is-listed
hosts:
  - {id: h-0a00000000000000a, scrubLeft: 30m}
  - {id: h-0b00000000000000b}
steps:
  - {at: 0m, outside: release-host, target: h-0b00000000000000b}
  - {at: 1m, run: "wait h-0a00000000000000a h-0b00000000000000b --any"}
expect:
  status: succeeded
  minutes: {min: 33, max: 34}
