# A swapped member counts as current.
# says: is up to date
name: second-refresh-does-nothing
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 0"}
  - {at: 30m, run: "refresh ci"}
  - {at: 31m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2"}
expect:
  status: succeeded
  swapped: 4
  terminated: 0
  calls.CreateLaunchTemplateVersion: 1
