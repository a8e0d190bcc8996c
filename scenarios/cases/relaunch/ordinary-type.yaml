# An ordinary instance needs no host, and gets a new type and image in minutes.
name: ordinary-type
images:
  - {id: ami-0aaaaaaaaaaaaaaa1, arch: x86_64}
  - {id: ami-0bbbbbbbbbbbbbbb2, arch: x86_64}
instances:
  - {id: i-0c00000000000000c, type: m5.large, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --type m5.xlarge"}
expect:
  status: succeeded
  strategy: replace
  minutes: {max: 6}
  onType.m5.xlarge: 1
  calls.DescribeHosts: 0
