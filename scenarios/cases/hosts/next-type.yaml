# When the first type is sold out or over quota, the next is tried.
# says: Service Quotas
name: next-type
quotas: {mac-m4: 1}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
steps:
  - {at: 0m, run: "hosts allocate mac-m4.metal mac2.metal --count 3 --pool build"}
expect:
  status: succeeded
  hostsAllocated: 3
  calls.AllocateHosts: 4
