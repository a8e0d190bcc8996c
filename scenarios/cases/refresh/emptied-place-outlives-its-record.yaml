# As in emptied-place-buys-no-host, but the record is lost, and only the group's tags say that a place was emptied.
name: emptied-place-outlives-its-record
timings: {scrubs: [30m, 12h]}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, marketplace: true}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3, max: 4, autoAllocate: true}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 50"}
  - {at: 5m, outside: set-desired, target: ci, value: 4}
  - {at: 80m, outside: kill}
  - {at: 81m, outside: lose-state}
  - {at: 90m, run: "restore ci --timeout 1h", exit: 3}
  - {at: 14h, run: "restore ci", exit: 0}
expect:
  hostsAllocated: 1
  groups.ci.desired: 4
