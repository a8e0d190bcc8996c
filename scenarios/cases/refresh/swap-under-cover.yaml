# With no room below, an extra member covers while the others are swapped.
name: swap-under-cover
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4, spareHosts: 1}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 100"}
expect:
  status: succeeded
  strategy: swap
  minInService: 4
  launched: 1
  terminated: 1
  swapped: 3
  minutes: {max: 61}
  onImage.ami-0bbbbbbbbbbbbbbb2: 4
