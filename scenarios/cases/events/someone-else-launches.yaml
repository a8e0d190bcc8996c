# The relaunch stands down.
# says: Someone else launched
name: someone-else-launches
engine: aws
timings: {settle: 0s}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", "macwarden:relaunch": always}}
steps:
  - {at: 5m, outside: terminate, target: i-0c00000000000000c}
  - {at: 126m, outside: launch, target: h-0a00000000000000a, value: ami-0bbbbbbbbbbbbbbb2}
expect:
  errorCode: Cancelled
  launched: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
