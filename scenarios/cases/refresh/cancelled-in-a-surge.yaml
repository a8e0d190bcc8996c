# The extra member stays, and an outdated one is drained and retired in its place.
name: cancelled-in-a-surge
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, spareHosts: 1, drain: 20m}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --strategy surge"}
  - {at: 5m, run: "ops cancel {operation}", exit: 0}
expect:
  errorCode: Cancelled
  minutes: {max: 36}
  minInService: 2
  terminated: 1
  groups.ci.desired: 2
