# A window opens during a refresh. The new Macs get the new image.
name: grows-beside-a-rollout
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 3h
config: {capacity: {ci: {maxHosts: 5, min: 3, lead: 10m, schedule: [{when: Mon-Sun 09:20-18:00, macs: 5}]}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3, min: 0, max: 5, drain: 1m, tags: {"macwarden:managed": "true"}}]
steps: [{at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 50"}]
jobs: [{group: ci, at: 1m, every: 10m, times: 6, takes: 12m}]
expect: {status: succeeded, hostsAllocated: 2, onImage.ami-0bbbbbbbbbbbbbbb2: 5, terminated: 0, jobs.killed: 0}
