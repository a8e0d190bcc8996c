# S2: an enlarged root rules out a swap to an image, but not a reset.
name: s2-root-larger-than-the-image
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, rootGiB: 300}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy swap", exit: 1}
  - {at: 1m, run: "relaunch i-0c00000000000000c", exit: 0}
expect:
  swapped: 1
  terminated: 0
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
