# The second host was to be bought after the checkpoint.
name: member-dies-before-its-host-is-bought
timings: {scrub: 30m}
images: [{id: ami-0aaaaaaaaaaaaaaa1}, {id: ami-0bbbbbbbbbbbbbbb2}]
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, min: 0}]
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --max-new-hosts 2 --type mac-m4.metal --checkpoints 50,100 --checkpoint-delay 5m"}
  - {at: 34s, outside: terminate, target: ci}
expect: {status: succeeded, onType.mac-m4.metal: 2, hostsAllocated: 2}
