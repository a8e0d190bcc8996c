# Each has its cause.
# says: from 1 to 100
# says: Did you mean mac2.metal?
name: bad-orders
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
steps:
  - {at: 0m, run: "hosts allocate mac2.metal --count 101", exit: 2}
  - {at: 0m, run: "offerings mac2.metl", exit: 2}
  - {at: 0m, run: "offerings mac2.metal --zone us-east-1z", exit: 2}
expect:
  calls.AllocateHosts: 0
