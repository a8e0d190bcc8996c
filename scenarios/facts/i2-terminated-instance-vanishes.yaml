# I2: the command is resumed when EC2 no longer lists what it is replacing.
name: i2-terminated-instance-vanishes
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 2, userData: "TOKEN=s3cret", role: builder}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace"}
  - {at: 30m, outside: kill}
  - {at: 3h, run: "ops resume {operation}"}
expect:
  status: succeeded
  launched: 1
  minutes: {min: 192, max: 194}
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
