name: take-over-a-fleet
images: [{id: ami-0a1a1a1a1a1a1a1a1, macOS: "15.6"}, {id: ami-0b2b2b2b2b2b2b2b2, macOS: "26.1"}]
prices: {hosts: {mac2.metal: 0.65, mac-m4.metal: 1.23}, volumes: {gp3: 0.08}}
engine: aws
groups: [{name: ci, image: ami-0a1a1a1a1a1a1a1a1, size: 2}]
steps:
  - {at: 0m, run: "adopt ci --agent buildkite"}
  - {at: 2m, run: "doctor ci"}
