# The stack deletes the root of a managed Mac after its retention, and leaves that of another.
name: roots-expire
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
engine: aws
config: {rootRetention: 1d}
hosts: [{id: h-0a00000000000000a}, {id: h-0a00000000000000b}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build, "macwarden:managed": "true"}}
  - {id: i-0c00000000000000b, host: h-0a00000000000000b, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000a --image ami-0bbbbbbbbbbbbbbb2"}
  - {at: 0m, run: "relaunch i-0c00000000000000b --image ami-0bbbbbbbbbbbbbbb2 --engine local"}
until: 26h
expect: {status: succeeded, stack.calls.watcher.DeleteVolume: 1}
