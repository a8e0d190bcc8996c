# A host that was just allocated may not be listed yet. The restore must not end without a member on it.
name: restore-waits-for-the-host-it-bought
timings: {stale: 28s}
resourceGroups: [{name: macs, autoAllocate: true}]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a000000000000001, resourceGroup: macs, scrubLeft: 4h}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4, resourceGroup: macs}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 25"}
  - {at: 5m, outside: fail-host, target: ci}
  - {at: 1h, outside: fail-host, target: h-0a000000000000001}
  - {at: 7h, run: "restore ci --max-new-hosts 1", exit: 0}
expect:
  hostsAllocated: 1
  groups.ci.desired: 4
