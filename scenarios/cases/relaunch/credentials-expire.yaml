# The job pauses, and neither fails nor rolls back.
# says: Paused
name: credentials-expire
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2"}
  - {at: 3m, outside: expire-credentials, value: 2h}
expect:
  status: succeeded
  minutes: {min: 123, max: 129}
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
