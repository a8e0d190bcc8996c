# H15: AWS is not raced.
name: aws-recovers-it
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, recovery: true, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", "macwarden:relaunch": always}}
steps:
  - {at: 5m, outside: fail-host, target: h-0a00000000000000a}
until: 90m
expect:
  calls.StopInstances: 0
  calls.StartInstances: 0
  calls.RunInstances: 0
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
