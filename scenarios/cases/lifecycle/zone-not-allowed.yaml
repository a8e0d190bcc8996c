# The member joins all the same.
# says: allow.dnsZones
name: zone-not-allowed
engine: aws
config: {allow: {dnsZones: []}}
dnsZones: {Z1: ci.example.com}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, max: 2, spareHosts: 1, hooks: true, tags: {"macwarden:managed": "true", "macwarden:dns": "Z1:{instanceId}.ci.example.com"}}
steps:
  - {at: 0m, outside: set-desired, target: ci, value: 2}
expect:
  errorCode: Denied
  terminated: 0
  onImage.ami-0aaaaaaaaaaaaaaa1: 2
