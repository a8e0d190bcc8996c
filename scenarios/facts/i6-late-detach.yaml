# I6: interfaces and volumes are free only 4 minutes after "terminated"; the Elastic IP comes along.
name: i6-late-detach
timings: {detach: 4m}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 2, extraInterfaces: 1, elasticIp: true}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace --host h-0a00000000000000a --host h-0b00000000000000b"}
expect:
  status: succeeded
  minutes: {min: 26, max: 28}
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
