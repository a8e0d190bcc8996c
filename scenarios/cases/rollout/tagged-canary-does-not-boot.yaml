# Only the canary is touched, and it gets its root back.
# says: running builds will be ended
name: tagged-canary-does-not-boot
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, boots: false}
hosts: [{id: h-0a00000000000000a}, {id: h-0a00000000000000b}, {id: h-0a00000000000000c}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
  - {id: i-0c00000000000000b, host: h-0a00000000000000b, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
  - {id: i-0c00000000000000c, host: h-0a00000000000000c, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
steps: [{at: 0m, run: "refresh --tag role=build --image ami-0bbbbbbbbbbbbbbb2 --canary 1 --min-healthy 0 --boot-timeout 20m"}]
expect: {errorCode: Unhealthy, swapped: 2, minInService: 2, onImage.ami-0aaaaaaaaaaaaaaa1: 3}
