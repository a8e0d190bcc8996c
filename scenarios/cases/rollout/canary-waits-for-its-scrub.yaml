# With no spare host the canary takes the place of an old member, and only one.
# says: To change the canary back too: macwarden rollback ci
name: canary-waits-for-its-scrub
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, marketplace: true}
timings: {scrub: 20m}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3}]
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --canary 1 --hold --min-healthy 33"}
  - {at: 2h, run: "ops cancel {operation}"}
expect: {errorCode: Cancelled, launched: 1, terminated: 1, minInService: 2, onImage.ami-0bbbbbbbbbbbbbbb2: 1}
