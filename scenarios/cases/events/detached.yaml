# The command returns at once, and the work goes on.
name: detached
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true"}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --detach", exit: 0}
  - {at: 1m, run: "ops list", exit: 0}
  - {at: 2m, run: "ops show {operation} --follow", exit: 0}
expect:
  status: succeeded
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
