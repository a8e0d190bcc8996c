# The laptop that began it is closed for the night.
name: approval-carries-a-dead-command-on
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2}]
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --canary 1 --hold"}
  - {at: 30m, outside: interrupt}
  - {at: 12h, run: "ops approve {operation}", exit: 0}
expect: {status: succeeded, onImage.ami-0bbbbbbbbbbbbbbb2: 2}
