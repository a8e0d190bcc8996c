# The fourth stop raises the alarm instead.
# says: not brought back again
name: three-a-day
engine: aws
timings: {scrub: 5m, stop: 1m, boot: 2m}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", "macwarden:relaunch": on-stop}}
steps:
  - {at: 5m, outside: stop, every: 20m, times: 4, target: i-0c00000000000000c}
until: 90m
expect:
  stack.executions: 3
  stack.metrics.RelaunchLimitReached: 1
  onImage.ami-0aaaaaaaaaaaaaaa1: 0
