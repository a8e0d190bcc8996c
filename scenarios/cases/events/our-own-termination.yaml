# It sets off nothing, on either engine.
name: our-own-termination
engine: aws
timings: {scrub: 10m}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true"}}
  - {id: h-0b00000000000000b, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", "macwarden:relaunch": always}}
  - {id: i-0d00000000000000d, host: h-0b00000000000000b, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", "macwarden:relaunch": always}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace"}
  - {at: 0m, run: "relaunch i-0d00000000000000d --image ami-0bbbbbbbbbbbbbbb2 --strategy replace --engine local"}
until: 90m
expect:
  status: succeeded
  launched: 2
  stack.executions: 1
