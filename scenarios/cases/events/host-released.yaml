# So does releasing its host.
# says: was released
name: host-released
engine: aws
assume: {releaseWhilePending: true}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", "macwarden:relaunch": always}}
steps:
  - {at: 5m, outside: terminate, target: i-0c00000000000000c}
  - {at: 30m, outside: release-host, target: h-0a00000000000000a}
expect:
  errorCode: Cancelled
  launched: 0
