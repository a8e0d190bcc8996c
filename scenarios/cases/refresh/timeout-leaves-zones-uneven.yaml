# The scrubs in one zone outlast the refresh, which says what the group will do once they end.
# says: zones are uneven, for want of hosts
name: timeout-leaves-zones-uneven
zones: [{name: us-east-1a}, {name: us-east-1b}]
timings: {scrub: 30h}
resourceGroups: [{name: macs}]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, marketplace: true}
hosts:
  - {id: h-0a000000000000001, resourceGroup: macs}
  - {id: h-0a000000000000002, resourceGroup: macs}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3, resourceGroup: macs, zones: [us-east-1a, us-east-1b]}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 0 --timeout 1h"}
expect: {errorCode: HostTimeout, onImage.ami-0bbbbbbbbbbbbbbb2: 2}
