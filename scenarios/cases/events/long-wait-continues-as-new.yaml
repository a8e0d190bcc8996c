# W1: the record passes to a new execution long before the history is full.
name: long-wait-continues-as-new
engine: aws
timings: {boot: 85m, swap: 88m}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true"}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --poll 1s --boot-timeout 2h"}
expect:
  status: succeeded
  stack.executions: {min: 2}
  stack.largestHistory: {max: 20000}
