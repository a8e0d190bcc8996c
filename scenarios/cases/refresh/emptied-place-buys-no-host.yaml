# The owner wants more members than there are hosts for, so the second is terminated with no decrement.
# Its scrub outlasts the refresh. The group may buy a host for the member that its owner added, but none for that one.
# says: give those back with: macwarden restore ci
name: emptied-place-buys-no-host
timings: {scrubs: [30m, 12h]}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, marketplace: true}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3, max: 4, autoAllocate: true}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 50 --timeout 1h", exit: 3}
  - {at: 5m, outside: set-desired, target: ci, value: 4}
  - {at: 14h, run: "restore ci", exit: 0}
expect:
  hostsAllocated: 1
  groups.ci.desired: 4
