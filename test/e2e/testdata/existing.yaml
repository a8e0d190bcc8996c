# A group that a fleet takes on, and one that it must leave alone.
name: existing
timings: {stale: 0s}
images: [{id: ami-0aaaaaaaaaaaaaaa1}]
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, tags: {"macwarden:ready": owners}}
  - {name: other, image: ami-0aaaaaaaaaaaaaaa1, size: 1}
