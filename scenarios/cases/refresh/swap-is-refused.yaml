# S6: the members are replaced instead, and no host is bought.
name: swap-is-refused
assume: {swapFromImage: false}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, autoAllocate: true}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 0"}
expect:
  status: succeeded
  terminated: 2
  hostsAllocated: 0
  onImage.ami-0bbbbbbbbbbbbbbb2: 2
