# An ordinary group launches before it terminates.
name: shared-tenancy
images:
  - {id: ami-0aaaaaaaaaaaaaaa1, arch: x86_64}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4, type: m5.large}
steps:
  - {at: 0m, run: "refresh ci --type m5.xlarge"}
expect:
  status: succeeded
  strategy: surge
  minInService: 4
  onType.m5.xlarge: 4
  calls.DescribeHosts: 0
