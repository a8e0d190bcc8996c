# H14: the firmware cannot boot the new macOS until a scrub updates it, so there is no swap.
name: h14-old-firmware
images:
  - {id: ami-0aaaaaaaaaaaaaaa1, macOS: "14.7"}
  - {id: ami-0bbbbbbbbbbbbbbb2, macOS: "15.6"}
hosts:
  - {id: h-0a00000000000000a, macOS: ["15.3", "14.7"]}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2"}
expect:
  status: succeeded
  strategy: replace
  swapped: 0
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
