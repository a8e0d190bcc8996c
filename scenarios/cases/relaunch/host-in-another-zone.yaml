# Disks and interfaces cannot leave their zone.
# says: --strategy surge
name: host-in-another-zone
zones: [{name: us-east-1a}, {name: us-east-1b}]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b, zone: us-east-1b}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --host h-0b00000000000000b", exit: 2}
expect:
  errorCode: InvalidInput
  minInService: 1
