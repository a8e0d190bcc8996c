# The new hosts come first, so nothing has been retired.
name: sold-out-migration
zones: [{name: us-east-1a, capacity: 1}]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2}
steps:
  - {at: 0m, run: "refresh ci --type mac-m4.metal --max-new-hosts 2"}
expect:
  errorCode: NoCapacity
  terminated: 0
  calls.CreateLaunchTemplateVersion: 0
