# Those that join while the canary bakes get the old image, and are then swapped like the rest.
name: members-from-the-canary-are-swapped
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, max: 4, spareHosts: 2}]
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --canary 1 --bake-time 30m --min-healthy 50"}
  - {at: 20m, outside: set-desired, target: ci, value: 4}
expect: {status: succeeded, launched: 2, terminated: 0, swapped: 4, onImage.ami-0bbbbbbbbbbbbbbb2: 4}
