# A record comes with a member and goes with it.
name: dns-follows-members
engine: aws
dnsZones: {Z1: ci.example.com}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, min: 0, max: 2, spareHosts: 1, hooks: true, tags: {"macwarden:managed": "true", "macwarden:dns": "Z1:{instanceId}.ci.example.com"}}
steps:
  - {at: 0m, outside: set-desired, target: ci, value: 2}
  - {at: 30m, outside: set-desired, target: ci, value: 0}
expect:
  status: succeeded
  calls.ChangeResourceRecordSets: 2
  stack.denials: 0
