# Only the canary meets the bad image, although the floor would let all go.
name: canary
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, boots: false}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 0 --canary 1"}
expect:
  errorCode: Unhealthy
  minInService: 3
  onImage.ami-0aaaaaaaaaaaaaaa1: 4
