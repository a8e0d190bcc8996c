# The Mac moves off the hardware, once.
# says: AWS Health reports
name: retirement-notice
engine: aws
faults: {duplicateEvents: 1}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true", "macwarden:pool": build}}
  - {id: h-0b00000000000000b, tags: {"macwarden:managed": "true", "macwarden:pool": build}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", "macwarden:relaunch": on-impaired}}
steps:
  - {at: 5m, outside: health-notice, target: h-0a00000000000000a}
expect:
  status: succeeded
  strategy: move
  stack.executions: 1
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
