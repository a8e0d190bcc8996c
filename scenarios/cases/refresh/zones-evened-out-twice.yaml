# The owner's new members land in the one zone that has hosts ready. Evening that out takes two moves, each above --max-healthy.
name: zones-evened-out-twice
zones: [{name: us-east-1a}, {name: us-east-1b}]
timings: {scrub: 30m}
resourceGroups: [{name: macs}]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, marketplace: true}
hosts:
  - {id: h-0a000000000000001, resourceGroup: macs}
  - {id: h-0a000000000000002, resourceGroup: macs}
  - {id: h-0a000000000000003, resourceGroup: macs}
  - {id: h-0a000000000000004, resourceGroup: macs}
  - {id: h-0b000000000000001, resourceGroup: macs, zone: us-east-1b, scrubLeft: 3h}
  - {id: h-0b000000000000002, resourceGroup: macs, zone: us-east-1b, scrubLeft: 3h}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, max: 6, resourceGroup: macs, zones: [us-east-1a, us-east-1b]}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 50 --strategy replace"}
  - {at: 2m, outside: set-desired, target: ci, value: 6}
expect: {status: succeeded, rebalanced: 0, onImage.ami-0bbbbbbbbbbbbbbb2: 6}
