# It says what it would do.
# says: would begin a relaunch
name: observe-only
engine: aws
config: {observeOnly: true}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", "macwarden:relaunch": always}}
steps:
  - {at: 5m, outside: terminate, target: i-0c00000000000000c}
expect:
  status: none
  stack.notifications: 1
