# A new image in the parameter starts a refresh.
name: parameter-changes
engine: aws
parameters: {/ci/image: ami-0aaaaaaaaaaaaaaa1}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: "resolve:ssm:/ci/image", size: 2, tags: {"macwarden:managed": "true", "macwarden:refresh": auto}}
steps:
  - {at: 5m, outside: set-parameter, target: /ci/image, value: ami-0bbbbbbbbbbbbbbb2}
until: 20m
expect:
  status: succeeded
  swapped: 2
  stack.executions: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 2
