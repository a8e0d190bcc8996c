# Two hosts cannot hold three members, so it buys no second one and goes back.
# says: Ask again with --max-new-hosts 3
name: new-type-outgrows-its-consent
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
timings: {scrub: 20m}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, max: 3, spareHosts: 1}]
steps:
  - {at: 0m, run: "refresh ci --type mac-m4.metal --canary 1 --hold --max-new-hosts 2"}
  - {at: 1h, outside: set-desired, target: ci, value: 3}
  - {at: 90m, run: "ops approve {operation}"}
expect: {errorCode: NoCapacity, hostsAllocated: 1, onType.mac2.metal: 3}
