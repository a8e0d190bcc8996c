# The message gives the time, and --when-allowed waits for it.
# says: from 2026-01-05 11:00 UTC
name: too-young
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, age: 22h}
steps:
  - {at: 0m, run: "hosts release h-0a00000000000000a", exit: 1}
  - {at: 1m, run: "hosts release h-0a00000000000000a --when-allowed", exit: 0}
expect:
  hostsReleased: 1
  calls.ReleaseHosts: 1
  minutes: {min: 120, max: 121}
