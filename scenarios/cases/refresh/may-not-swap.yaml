# A dry run finds out before the group is touched.
name: may-not-swap
deny: ["ec2:CreateReplaceRootVolumeTask"]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2"}
expect:
  errorCode: Denied
  calls.CreateOrUpdateTags: 0
