# An image that failed on one host and boots on another stays off the first.
# says: failedImageIds
# says: is not used
name: host-is-avoided
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, cannotBoot: [ami-0bbbbbbbbbbbbbbb2], tags: {"macwarden:pool": build}}
  - {id: h-0b00000000000000b}
  - {id: h-0c00000000000000c, scrubLeft: 5h, tags: {"macwarden:pool": build}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
  - {id: i-0d00000000000000d, host: h-0b00000000000000b, image: ami-0bbbbbbbbbbbbbbb2}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2", exit: 1}
  - {at: 70m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace", exit: 0}
  - {at: 80m, run: "status"}
expect:
  launched: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 2
