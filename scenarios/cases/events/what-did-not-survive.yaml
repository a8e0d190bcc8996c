# The owner is told.
# says: did not survive
name: what-did-not-survive
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", "macwarden:relaunch": always}, dataVolumes: 1, elasticIp: true, userData: "TOKEN=s3cret"}
steps:
  - {at: 5m, outside: terminate, target: i-0c00000000000000c}
expect:
  status: succeeded
  launched: 1
  stack.denials: 0
