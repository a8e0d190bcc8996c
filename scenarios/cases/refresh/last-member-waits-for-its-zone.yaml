# The last successor could go on a spare at once, but the group would then move a member to the empty zone.
name: last-member-waits-for-its-zone
timings: {scrubs: [100m]}
zones: [{name: us-east-1a}, {name: us-east-1b}, {name: us-east-1c}]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, marketplace: true}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4, spareHosts: 1, zones: [us-east-1a, us-east-1b, us-east-1c]}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --strategy replace --min-healthy 75"}
until: 14h
expect: {status: succeeded, launched: 4, terminated: 4, rebalanced: 0, minInService: 3}
