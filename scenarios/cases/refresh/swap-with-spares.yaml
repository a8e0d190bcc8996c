# Two spare hosts triple the room and save two swaps: 4 rounds where there would be 10.
name: swap-with-spares
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 10, spareHosts: 2, autoAllocate: true}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --use-spares"}
expect:
  status: succeeded
  strategy: swap
  minutes: {max: 62}
  minInService: 9
  swapped: 8
  launched: 2
  hostsAllocated: 0
  onImage.ami-0bbbbbbbbbbbbbbb2: 10
  groups.ci.desired: 10
  groups.ci.max: 10
