# With no undrain it counts as out of service, so a spare host makes room for the others.
name: tolerated-member-is-covered
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
documents: [{name: drain, takes: 2m}, {name: broken, takes: 2m, fails: true}, {name: undrain, takes: 1m}]
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3, spareHosts: 1, tags: {"macwarden:drain": drain}}]
steps:
  - {at: 0m, outside: tag-member, target: ci, value: "macwarden:drain=broken"}
  - {at: 1m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --tolerate 1"}
expect: {status: succeeded, minInService: 2, onImage.ami-0bbbbbbbbbbbbbbb2: 2, groups.ci.desired: 3}
