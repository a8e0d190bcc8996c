# The last outdated member still serves, on a host that takes no successor. A lower floor would not help, and is not advised.
# says: No host is left to launch on. Allow one with --max-new-hosts.
name: last-host-is-degraded
timings: {scrub: 30m}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, marketplace: true}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 25"}
  - {at: 5m, outside: degrade-host, target: ci}
expect: {errorCode: HostFailed, hostsAllocated: 0, onImage.ami-0bbbbbbbbbbbbbbb2: 3, onImage.ami-0aaaaaaaaaaaaaaa1: 1}
