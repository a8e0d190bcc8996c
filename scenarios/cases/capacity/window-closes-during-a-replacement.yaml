# The rollout ends first, and then the group shrinks.
name: window-closes-during-a-replacement
engine: aws
images: [{id: ami-0aaaaaaaaaaaaaaa1}, {id: ami-0bbbbbbbbbbbbbbb2, marketplace: true}]
until: 3h
timings: {scrub: 15m}
config: {capacity: {ci: {maxHosts: 3, min: 1, schedule: [{when: Mon-Sun 08:00-09:20, macs: 3}]}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3, min: 0, max: 3, drain: 1m, tags: {"macwarden:managed": "true"}}]
steps: [{at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 50"}]
expect: {status: succeeded, hostsAllocated: 0, hostsReleased: 2, onImage.ami-0bbbbbbbbbbbbbbb2: 1, groups.ci.desired: 1}
