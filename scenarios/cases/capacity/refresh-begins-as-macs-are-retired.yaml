# The watcher decides to retire two Macs in the second in which a refresh begins. The retirements give way.
name: refresh-begins-as-macs-are-retired
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
config: {capacity: {ci: {maxHosts: 3, min: 1, schedule: [{when: Mon-Sun 08:00-09:15, macs: 3}]}}}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3, min: 0, max: 3, drain: 2m, tags: {"macwarden:managed": "true"}}]
steps: [{at: 898s, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 60", exit: 0}]
expect: {swapped: 3}
