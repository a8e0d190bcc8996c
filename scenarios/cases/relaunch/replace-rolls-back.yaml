# The kept root is swapped into the successor, which spares a second scrub.
# says: Rolled back
name: replace-rolls-back
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, boots: false}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace"}
expect:
  errorCode: Unhealthy
  launched: 1
  minutes: {max: 190}
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
