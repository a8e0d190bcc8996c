# Each host is bought when its Mac has its turn.
# says: --max-new-hosts 3
name: tagged-macs-change-type
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
timings: {scrub: 20m}
hosts: [{id: h-0a00000000000000a}, {id: h-0a00000000000000b}, {id: h-0a00000000000000c}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
  - {id: i-0c00000000000000b, host: h-0a00000000000000b, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
  - {id: i-0c00000000000000c, host: h-0a00000000000000c, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
steps:
  - {at: 0m, run: "refresh --tag role=build --type mac-m4.metal --max-new-hosts 2", exit: 1}
  - {at: 1m, run: "refresh --tag role=build --type mac-m4.metal --max-new-hosts 3 --canary 1 --hold"}
  - {at: 1h, run: "ops cancel {operation}"}
expect: {hostsAllocated: 1, terminated: 0, onType.mac-m4.metal: 1, onType.mac2.metal: 2}
