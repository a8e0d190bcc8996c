# The refresh may buy no host for the zone that has lost its own, so it fills the other, and says what the group may then do.
# says: zones are uneven, for want of hosts
name: failed-hosts-leave-zones-uneven
zones: [{name: us-east-1a, capacity: 0}, {name: us-east-1b}]
resourceGroups: [{name: macs, autoAllocate: true}]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, marketplace: true}
hosts:
  - {id: h-0b00000000000000b, zone: us-east-1b, resourceGroup: macs}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, resourceGroup: macs, zones: [us-east-1a, us-east-1b]}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 50 --strategy replace"}
  - {at: 3s, outside: fail-host, target: ci}
expect: {status: succeeded, hostsAllocated: 0, onImage.ami-0bbbbbbbbbbbbbbb2: 2}
