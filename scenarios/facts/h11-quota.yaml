# H11: the quota is used up, and asking again would not help.
name: h11-quota
quotas: {mac2: 1}
hosts:
  - {id: h-0a00000000000000a}
steps:
  - {at: 0m, run: "hosts allocate mac2.metal"}
expect:
  status: failed
  errorCode: NoCapacity
  hostsAllocated: 0
  calls.AllocateHosts: 1
