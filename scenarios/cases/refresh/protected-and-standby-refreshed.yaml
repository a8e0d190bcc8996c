# The one keeps its protection, and the other goes.
name: protected-and-standby-refreshed
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4, protectedInstances: 1, standbyInstances: 1}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --protected refresh --standby terminate"}
expect:
  status: succeeded
  swapped: 4
  terminated: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 4
