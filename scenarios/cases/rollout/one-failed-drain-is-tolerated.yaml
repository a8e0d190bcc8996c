# The member is undrained and named, and the others are changed.
# says: is left as it was, because its drain failed
# says: skippedInstanceIds
# never: running builds will be ended
name: one-failed-drain-is-tolerated
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
documents: [{name: drain, takes: 2m}, {name: broken, takes: 2m, fails: true}, {name: undrain, takes: 1m}]
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3, tags: {"macwarden:drain": drain, "macwarden:undrain": undrain}}]
steps:
  - {at: 0m, outside: tag-member, target: ci, value: "macwarden:drain=broken"}
  - {at: 1m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --tolerate 1"}
expect: {status: succeeded, minInService: 2, onImage.ami-0aaaaaaaaaaaaaaa1: 1, onImage.ami-0bbbbbbbbbbbbbbb2: 2}
