# H13: only the zone that offers the type is asked.
name: h13-offered-in-one-zone
zones:
  - {name: us-east-1a, offers: [mac2.metal]}
  - {name: us-east-1b, offers: [mac2.metal, mac-m4.metal]}
steps:
  - {at: 0m, run: "hosts allocate mac-m4.metal"}
expect:
  status: succeeded
  hostsAllocated: 1
  calls.AllocateHosts: 1
