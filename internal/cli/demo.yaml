name: demo
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b}
instances:
  # Its root has outgrown the image, so it has to be replaced.
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, rootGiB: 300, dataVolumes: 2}
  - {id: i-0d00000000000000d, host: h-0b00000000000000b, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2"}
  - {at: 140m, run: "relaunch i-0d00000000000000d --image ami-0bbbbbbbbbbbbbbb2"}
  - {at: 160m, run: status}
expect:
  status: succeeded
  launched: 1
  swapped: 1
  hostsAllocated: 0
  onImage.ami-0bbbbbbbbbbbbbbb2: 2
