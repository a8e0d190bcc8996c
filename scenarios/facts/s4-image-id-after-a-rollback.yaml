# S4: EC2 still shows the bad image after the old root is back, and the next relaunch is not misled.
name: s4-image-id-after-a-rollback
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, boots: false}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2", exit: 1}
  - {at: 2h, run: "relaunch i-0c00000000000000c --strategy replace", exit: 0}
expect:
  launched: 1
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
