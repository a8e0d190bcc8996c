# A cancel during the scrub keeps what a resume needs.
# says: 1 interface, 1 data volume and the root volume
name: cancelled
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace", exit: 1}
  - {at: 30m, run: "ops cancel {operation}", exit: 0}
expect:
  errorCode: Cancelled
  launched: 0
  minutes: {max: 32}
