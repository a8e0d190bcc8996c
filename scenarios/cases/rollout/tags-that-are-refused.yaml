# Each refusal has the list.
# says: The standalone Macs have: role=build (2)
# says: arm64_mac: i-0c00000000000000a
# says: x86_64_mac: i-0c00000000000000b
# says: Lower --min-healthy
# says: Add --canary 1
# says: from 100 to 300 MiB/s
name: tags-that-are-refused
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
  - {id: ami-0ccccccccccccccc3, arch: x86_64_mac}
hosts: [{id: h-0a00000000000000a}, {id: h-0a00000000000000b, type: mac1.metal}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build, chip: m1}}
  - {id: i-0c00000000000000b, host: h-0a00000000000000b, image: ami-0ccccccccccccccc3, tags: {role: build}}
steps:
  - {at: 0m, run: "refresh --tag role=Build --image ami-0bbbbbbbbbbbbbbb2", exit: 1}
  - {at: 0m, run: "refresh --tag role=build --image ami-0bbbbbbbbbbbbbbb2", exit: 2}
  - {at: 0m, run: "refresh --tag role=build --tag chip=m1 --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 100", exit: 1}
  - {at: 0m, run: "refresh --tag role=build", exit: 2}
  - {at: 0m, run: "refresh --tag role --image ami-0bbbbbbbbbbbbbbb2", exit: 2}
  - {at: 0m, run: "refresh ci --tag role=build --image ami-0bbbbbbbbbbbbbbb2", exit: 2}
  - {at: 0m, run: "refresh --tag role=build --image ami-0bbbbbbbbbbbbbbb2 --standby ignore", exit: 2}
  - {at: 0m, run: "refresh --tag role=build --image ami-0bbbbbbbbbbbbbbb2 --hold", exit: 2}
  - {at: 0m, run: "refresh --tag role=build --image ami-0bbbbbbbbbbbbbbb2 --init-rate 50", exit: 2}
expect: {swapped: 0, calls.CreateTags: 0}
