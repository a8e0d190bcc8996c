# The group is waiting to launch on it.
# says: is counting on it
name: short-group-keeps-its-host
resourceGroups: [{name: macs}]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, resourceGroup: macs, scrubLeft: 30m}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, max: 2, resourceGroup: macs}
steps:
  - {at: 0m, outside: set-desired, target: ci, value: 2}
  - {at: 5m, run: "hosts release h-0a00000000000000a --when-allowed", exit: 1}
expect:
  hostsReleased: 0
