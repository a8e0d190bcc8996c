# With consent, a host is bought before the termination.
# says: idleHostIds
name: new-host-hides-the-scrub
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace --max-new-hosts 1"}
expect:
  status: succeeded
  hostsAllocated: 1
  minutes: {max: 25}
