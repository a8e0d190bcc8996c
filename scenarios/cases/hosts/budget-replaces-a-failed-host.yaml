# The relaunch goes on there. The second failure is beyond the budget.
# says: no budget left
name: budget-replaces-a-failed-host
engine: aws
config: {pools: {build: {budget: 1}}}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true", "macwarden:pool": build}}
  - {id: h-0b00000000000000b, type: mac-m4.metal, tags: {"macwarden:managed": "true", "macwarden:pool": build}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true"}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace"}
  - {at: 30m, outside: fail-host, target: h-0a00000000000000a}
  - {at: 35m, outside: fail-host, target: h-0b00000000000000b}
expect:
  status: succeeded
  hostsAllocated: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
