# The second failure rolls back.
name: one-failed-drain-too-many
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
documents: [{name: drain, takes: 2m}, {name: broken, takes: 2m, fails: true}, {name: undrain, takes: 1m}]
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3, tags: {"macwarden:drain": broken, "macwarden:undrain": undrain}}]
steps: [{at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --tolerate 1"}]
expect: {errorCode: DrainFailed, swapped: 0, onImage.ami-0aaaaaaaaaaaaaaa1: 3}
