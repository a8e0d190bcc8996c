# It grew on its old type while it waited, and the consent covers that.
name: new-type-for-a-group-that-has-grown
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
timings: {scrub: 20m}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, max: 3, spareHosts: 1}]
steps:
  - {at: 0m, run: "refresh ci --type mac-m4.metal --canary 1 --hold --max-new-hosts 3"}
  - {at: 1h, outside: set-desired, target: ci, value: 3}
  - {at: 90m, run: "ops approve {operation}"}
expect: {status: succeeded, hostsAllocated: 3, minInService: 2, onType.mac-m4.metal: 3}
