# It returns to the host that it left, which is in no pool.
name: moved-mac-moves-back
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
timings: {scrub: 20m}
hosts: [{id: h-0a00000000000000a}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000a --type mac-m4.metal --max-new-hosts 1"}
  - {at: 1h, run: "rollback i-0c00000000000000a"}
expect: {status: succeeded, hostsAllocated: 1, terminated: 0, onType.mac2.metal: 1}
