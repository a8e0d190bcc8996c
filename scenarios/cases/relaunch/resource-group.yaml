# The resource group would buy a host during the scrub, or release the old one.
name: resource-group
resourceGroups: [{name: macs, autoAllocate: true, autoRelease: true}]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, resourceGroup: macs}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace"}
expect:
  status: succeeded
  hostsAllocated: 0
  hostsReleased: 0
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
