# Two operations never count on the same free host.
name: two-macs-one-spare
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:pool": build}}
  - {id: h-0b00000000000000b, tags: {"macwarden:pool": build}}
  - {id: h-0c00000000000000c, tags: {"macwarden:pool": build}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
  - {id: i-0d00000000000000d, host: h-0b00000000000000b, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace"}
  - {at: 0m, run: "relaunch i-0d00000000000000d --image ami-0bbbbbbbbbbbbbbb2 --strategy replace"}
expect:
  status: succeeded
  failedLaunches: 0
  onImage.ami-0bbbbbbbbbbbbbbb2: 2
