# The Mac that asks is changed at once, although the floor has no room, and so only once.
name: reset-during-a-rollout-by-tag
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 90m
hosts: [{id: h-0a00000000000000a}, {id: h-0b00000000000000b}, {id: h-0c00000000000000c}]
instances:
  - {id: i-0a00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", r: b}}
  - {id: i-0b00000000000000b, host: h-0b00000000000000b, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", r: b}}
  - {id: i-0c00000000000000c, host: h-0c00000000000000c, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", r: b}}
steps: [{at: 0m, run: "refresh --tag r=b --image ami-0bbbbbbbbbbbbbbb2"}, {at: 5m, outside: tag, target: i-0c00000000000000c, value: "macwarden:reset=now"}]
expect: {status: succeeded, onImage.ami-0bbbbbbbbbbbbbbb2: 3, swapped: 3}
