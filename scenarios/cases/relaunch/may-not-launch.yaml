# A dry run finds out before the termination.
# says: ec2:RunInstances
name: may-not-launch
deny: ["ec2:RunInstances"]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace", exit: 1}
expect:
  errorCode: Denied
  terminated: 0
