# Each is refused before any change, with its cause.
# says: launch configuration
# says: weighted capacity
# says: allowed-host-families
# says: licence configuration
# says: --max-new-hosts 1
name: refused-groups
resourceGroups: [{name: narrow, families: [mac2]}, {name: licensed, licenses: [macos]}]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1, licenses: [macos]}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: old, image: ami-0aaaaaaaaaaaaaaa1, size: 1, source: launch-configuration}
  - {name: weighted, image: ami-0aaaaaaaaaaaaaaa1, size: 1, source: weighted}
  - {name: narrow, image: ami-0aaaaaaaaaaaaaaa1, size: 1, resourceGroup: narrow}
  - {name: licensed, image: ami-0aaaaaaaaaaaaaaa1, size: 1, resourceGroup: licensed}
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1}
steps:
  - {at: 0m, run: "refresh old --image ami-0bbbbbbbbbbbbbbb2", exit: 2}
  - {at: 0m, run: "refresh weighted --image ami-0bbbbbbbbbbbbbbb2", exit: 2}
  - {at: 0m, run: "refresh narrow --type mac-m4.metal --max-new-hosts 1", exit: 2}
  - {at: 0m, run: "refresh licensed --image ami-0bbbbbbbbbbbbbbb2", exit: 1}
  - {at: 0m, run: "refresh ci --type mac-m4.metal", exit: 1}
  - {at: 0m, run: "refresh absent", exit: 1}
expect:
  swapped: 0
  terminated: 0
  hostsAllocated: 0
  calls.CreateLaunchTemplateVersion: 0
