# The old hosts are still there, and the rollback has the floor of the refresh.
# says: is up to date, on ami-0aaaaaaaaaaaaaaa1
name: type-is-rolled-back
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
timings: {scrub: 20m}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, version: $Default}]
steps:
  - {at: 0m, run: "refresh ci --type mac-m4.metal --image ami-0bbbbbbbbbbbbbbb2 --max-new-hosts 2 --min-healthy 100"}
  - {at: 2h, run: "rollback ci"}
  - {at: 3h, run: "refresh ci"}
expect: {status: succeeded, hostsAllocated: 2, launched: 4, minInService: 2, onType.mac2.metal: 2, onImage.ami-0aaaaaaaaaaaaaaa1: 2}
