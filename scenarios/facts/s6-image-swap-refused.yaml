# S6: AWS refuses the swap, and the Mac is replaced instead.
name: s6-image-swap-refused
assume: {swapFromImage: false}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2"}
expect:
  status: succeeded
  swapped: 0
  launched: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
