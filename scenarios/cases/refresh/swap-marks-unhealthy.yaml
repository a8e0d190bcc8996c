# G7: the verdict is taken back before health checks resume.
name: swap-marks-unhealthy
assume: {suspensionCoversSwap: false}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4, targetGroups: [web]}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 50"}
expect:
  status: succeeded
  terminated: 0
  calls.RegisterTargets: 4
  onImage.ami-0bbbbbbbbbbbbbbb2: 4
