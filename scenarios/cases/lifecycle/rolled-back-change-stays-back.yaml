# It is tried once, and our own version of the template starts nothing.
name: rolled-back-change-stays-back
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, boots: false}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, tags: {"macwarden:managed": "true", "macwarden:refresh": auto}}
steps:
  - {at: 5m, outside: new-image, target: ci, value: ami-0bbbbbbbbbbbbbbb2}
until: 3h
expect:
  errorCode: Unhealthy
  stack.executions: 1
  onImage.ami-0aaaaaaaaaaaaaaa1: 2
