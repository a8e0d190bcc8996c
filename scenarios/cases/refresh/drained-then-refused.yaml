# A member whose swap is refused after its drain is terminated at once: it is not serving, and is not drained again.
name: drained-then-refused
assume: {swapFromImage: false}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, drain: 20m}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2"}
expect:
  status: succeeded
  minInService: 1
  calls.SendCommand: 2
  onImage.ami-0bbbbbbbbbbbbbbb2: 2
