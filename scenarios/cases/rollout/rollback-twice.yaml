# A retried rollback does not roll forward again.
# says: has already undone its last refresh
name: rollback-twice
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, source: images}]
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2", exit: 0}
  - {at: 30m, run: "rollback ci", exit: 0}
  - {at: 1h, run: "rollback ci", exit: 1}
expect: {swapped: 2, onImage.ami-0aaaaaaaaaaaaaaa1: 1}
