# The successors never boot, and one old host has failed. Left in the group, they would have it end the old Macs that still serve.
name: dead-members-above-the-size
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, boots: false}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4, suspended: [HealthCheck]}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --type mac-m4.metal --max-new-hosts 4"}
  - {at: 5m, outside: fail-host, target: ci}
expect: {status: failed, errorCode: Unhealthy, minInService: 3, onImage.ami-0aaaaaaaaaaaaaaa1: 3}
