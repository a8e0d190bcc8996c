# While it waits, the group replaces a dead member and grows, on the old image and on a host that it buys itself.
# says: To go on: macwarden ops approve
# says: --gate 1
name: held-group-heals-and-scales
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
timings: {scrub: 20m}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, max: 3, spareHosts: 1, autoAllocate: true}]
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --canary 1 --hold --min-healthy 100 --max-new-hosts 0"}
  - {at: 90m, outside: set-desired, target: ci, value: 3}
  - {at: 2h, outside: stop, target: ci}
  - {at: 4h, run: "ops approve {operation}", exit: 0}
expect: {status: succeeded, hostsAllocated: {min: 1}, onImage.ami-0bbbbbbbbbbbbbbb2: 3, groups.ci.desired: 3}
