# Consent that was not needed at first buys a host in its place.
name: failed-host-is-restocked
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --max-new-hosts 1"}
  - {at: 5m, outside: fail-host, target: ci}
expect:
  status: succeeded
  hostsAllocated: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 4
