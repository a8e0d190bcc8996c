name: pay-less
images: [{id: ami-0a1a1a1a1a1a1a1a1, macOS: "15.6"}, {id: ami-0b2b2b2b2b2b2b2b2, macOS: "26.1"}]
prices: {hosts: {mac2.metal: 0.65, mac-m4.metal: 1.23}, volumes: {gp3: 0.08}}
engine: aws
config: {capacity: {ci: {maxHosts: 4, min: 4, queue: {buildkite: {org: example, queue: ci}}}}}
groups: [{name: ci, image: ami-0a1a1a1a1a1a1a1a1, size: 4, min: 0, drain: 1m, tags: {"macwarden:managed": "true"}}]
hosts: [{id: h-0123456789abcdef0, tags: {"macwarden:pool": spare}}]
jobs: [{group: ci, at: 1h, every: 12m, times: 35, takes: 20m}, {group: ci, at: 3h, count: 5, takes: 20m}]
steps:
  - {at: 899m, run: "cost --since 1d"}
  - {at: 900m, run: "hosts release h-0123456789abcdef0"}
  - {at: 901m, run: "plan capacity ci"}
