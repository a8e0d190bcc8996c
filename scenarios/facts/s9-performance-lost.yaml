# S9: the new root comes without the old IOPS and throughput, and gets them back.
name: s9-performance-lost
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, rootIops: 10000, rootThroughput: 400}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2"}
expect:
  status: succeeded
  strategy: swap
  calls.ModifyVolume: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
