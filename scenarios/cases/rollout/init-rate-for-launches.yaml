# The version with the rate is not left on the group, and its members are not outdated by it.
# says: an initialization rate of 200 MiB/s
# says: is up to date
name: init-rate-for-launches
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, marketplace: true}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, spareHosts: 2}]
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --init-rate 200"}
  - {at: 1h, run: "refresh ci"}
expect: {status: succeeded, launched: 2, calls.CreateLaunchTemplateVersion: 2, onImage.ami-0bbbbbbbbbbbbbbb2: 2}
