# It never buys a second host.
name: lost-reply
faults: {loseReply: 0.5}
resourceGroups: [{name: macs}]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
steps:
  - {at: 0m, run: "hosts allocate mac2.metal --count 3 --resource-group macs"}
expect:
  status: succeeded
  hostsAllocated: 3
