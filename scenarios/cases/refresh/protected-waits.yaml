# By default it is waited for, until the timeout.
# says: --protected ignore
name: protected-waits
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, protectedInstances: 1}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --timeout 1h"}
expect:
  errorCode: Protected
  terminated: 0
  onImage.ami-0aaaaaaaaaaaaaaa1: 2
