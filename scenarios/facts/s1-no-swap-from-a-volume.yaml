# S1: if the kept root cannot be put back, the rollback swaps to the old image.
name: s1-no-swap-from-a-volume
assume: {swapFromVolume: false}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, boots: false}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2"}
expect:
  status: failed
  errorCode: Unhealthy
  swapped: 2
  terminated: 0
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
