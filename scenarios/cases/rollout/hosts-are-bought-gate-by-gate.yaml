# The second gate has reached two of four, so two hosts were bought.
name: hosts-are-bought-gate-by-gate
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
timings: {scrub: 20m}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4}]
steps:
  - {at: 0m, run: "refresh ci --type mac-m4.metal --canary 1 --checkpoints 50,100 --hold --max-new-hosts 4"}
  - {at: 1h, run: "ops approve {operation}"}
  - {at: 2h, run: "ops cancel {operation} --rollback"}
expect: {errorCode: Cancelled, hostsAllocated: 2, minInService: {min: 3}, onType.mac2.metal: 4}
