# After the approval all three change, and a rollback the next hour returns their roots.
name: tagged-macs-are-held-and-undone
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts: [{id: h-0a00000000000000a}, {id: h-0a00000000000000b}, {id: h-0a00000000000000c}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
  - {id: i-0c00000000000000b, host: h-0a00000000000000b, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
  - {id: i-0c00000000000000c, host: h-0a00000000000000c, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
steps:
  - {at: 0m, run: "refresh --tag role=build --image ami-0bbbbbbbbbbbbbbb2 --canary 1 --hold --min-healthy 33"}
  - {at: 1h, run: "ops approve {operation}"}
  - {at: 2h, run: "rollback --tag role=build"}
expect: {status: succeeded, swapped: 6, minInService: 1, minutes: {min: 150, max: 156}, onImage.ami-0aaaaaaaaaaaaaaa1: 3}
