# After a change of type they go, once scrubbed.
name: old-hosts-are-released
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2}
steps:
  - {at: 0m, run: "refresh ci --type mac-m4.metal --max-new-hosts 2 --release-old-hosts"}
expect:
  status: succeeded
  minInService: 2
  hostsAllocated: 2
  hostsReleased: 2
