# A member that does not boot never joins.
name: launch-is-abandoned
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, boots: false}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, max: 2, spareHosts: 1, hooks: true, tags: {"macwarden:managed": "true"}}
steps:
  - {at: 0m, outside: new-image, target: ci, value: ami-0bbbbbbbbbbbbbbb2}
  - {at: 1m, outside: set-desired, target: ci, value: 2}
  - {at: 45m, outside: set-desired, target: ci, value: 1}
expect:
  errorCode: Unhealthy
  terminated: 1
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
