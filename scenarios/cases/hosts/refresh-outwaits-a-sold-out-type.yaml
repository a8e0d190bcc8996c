# The group is not touched until it has the hosts that it needs.
name: refresh-outwaits-a-sold-out-type
zones: [{name: us-east-1a, capacity: 1}]
images: [{id: ami-0aaaaaaaaaaaaaaa1}]
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, tags: {"macwarden:managed": "true"}}]
steps:
  - {at: 0m, run: "refresh ci --type mac2-m2.metal --max-new-hosts 2 --wait-for-capacity 3h"}
  - {at: 1h, outside: set-capacity, target: us-east-1a, value: 5}
expect: {status: succeeded, hostsAllocated: 2, onType.mac2-m2.metal: 2}
