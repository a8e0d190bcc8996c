# The old instance never stops serving.
# says: is as it was
name: surge-rolls-back
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, boots: false}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, elasticIp: true}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy surge --host h-0b00000000000000b"}
expect:
  errorCode: Unhealthy
  minInService: 1
  terminated: 1
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
