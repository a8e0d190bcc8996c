# The group has the new image only for the moment in which it launches the canary.
name: launched-canary-is-contained
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, marketplace: true, boots: false}
timings: {scrub: 20m}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, max: 4, spareHosts: 3}]
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --canary 1 --bake-time 30m"}
  - {at: 5m, outside: set-desired, target: ci, value: 4}
expect: {errorCode: Unhealthy, launched: 3, terminated: 1, minInService: 2, onImage.ami-0aaaaaaaaaaaaaaa1: 4}
