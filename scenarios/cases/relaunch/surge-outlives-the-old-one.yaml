# Someone terminates the old instance while the new one boots. The Elastic IP still moves.
# says: Moving 198.18.0.2
name: surge-outlives-the-old-one
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts: [{id: h-0a00000000000000a}, {id: h-0b00000000000000b}]
instances: [{id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, elasticIp: true}]
steps:
  - {at: 0m, run: relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy surge --host h-0b00000000000000b}
  - {at: 5m, outside: terminate, target: i-0c00000000000000c}
expect: {status: succeeded, onImage.ami-0bbbbbbbbbbbbbbb2: 1}
