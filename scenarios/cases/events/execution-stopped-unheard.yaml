# The sweep finds the record whose execution has gone.
name: execution-stopped-unheard
engine: aws
faults: {dropEvents: 1}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1, tags: {"macwarden:managed": "true"}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace", exit: 1}
  - {at: 30m, outside: abort-execution, target: i-0c00000000000000c}
  - {at: 40m, run: "ops resume {operation}", exit: 0}
expect:
  errorCode: Cancelled
  launched: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
