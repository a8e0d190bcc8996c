# The parameter is read once, at the start.
name: image-from-a-parameter
parameters: {/ci/image: ami-0bbbbbbbbbbbbbbb2}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image resolve:ssm:/ci/image"}
expect:
  status: succeeded
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
