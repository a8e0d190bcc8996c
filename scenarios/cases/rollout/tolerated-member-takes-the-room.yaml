# With no undrain and no spare host the floor stops it, and nothing is rolled back.
# says: the floor of 2 has no room for the next
name: tolerated-member-takes-the-room
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
documents: [{name: broken, takes: 2m, fails: true}]
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3, tags: {"macwarden:drain": broken}}]
steps:
  - {at: 1m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --tolerate 1"}
expect: {errorCode: DrainFailed, minInService: 2, swapped: 0}
