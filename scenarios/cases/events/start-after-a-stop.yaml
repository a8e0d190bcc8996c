# It is announced with the command that cancels it.
# says: macwarden ops cancel
name: start-after-a-stop
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", "macwarden:relaunch": on-stop}}
steps:
  - {at: 5m, outside: stop, target: i-0c00000000000000c}
expect:
  status: succeeded
  launched: 0
  minutes: {min: 140, max: 144}
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
