# After kill -9 and a lost state folder, one command gives everything back.
# says: macwarden restore ci
# says: has its own size and settings back
# never: delete-tags
name: restored-in-a-scrub
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, marketplace: true}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 6, autoAllocate: true, autoRelease: true}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 60"}
  - {at: 30m, outside: kill}
  - {at: 30m, outside: lose-state}
  - {at: 40m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2", exit: 1}
  - {at: 41m, run: "restore ci", exit: 0}
  - {at: 4h, run: "restore ci", exit: 0}
expect:
  hostsAllocated: 0
  hostsReleased: 0
  minInService: 4
  groups.ci.min: 6
  groups.ci.desired: 6
  onImage.ami-0aaaaaaaaaaaaaaa1: 4
  onImage.ami-0bbbbbbbbbbbbbbb2: 2
