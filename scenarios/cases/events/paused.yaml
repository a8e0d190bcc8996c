# The work is put off until the pause ends.
name: paused
engine: aws
timings: {scrub: 5m}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", "macwarden:relaunch": always}}
steps:
  - {at: 0m, run: "pause"}
  - {at: 5m, outside: terminate, target: i-0c00000000000000c}
  - {at: 2h, run: "unpause"}
until: 125m
expect:
  status: succeeded
  launched: 1
  minutes: {min: 132, max: 136}
