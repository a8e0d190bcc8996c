# I4: half of all replies are lost, and there is still one successor.
name: i4-client-token
faults: {loseReply: 0.5}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, elasticIp: true}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy surge --host h-0b00000000000000b"}
expect:
  status: succeeded
  launched: 1
  minInService: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
