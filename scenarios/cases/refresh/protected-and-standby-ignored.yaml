# They are left as they are.
name: protected-and-standby-ignored
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4, protectedInstances: 1, standbyInstances: 1}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --protected ignore --standby ignore"}
expect:
  status: succeeded
  swapped: 3
  terminated: 0
