# Every Mac is always busy or being reset, so the floor of 100% less one is never met. Each reset takes the new image.
name: reset-during-a-rollout
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
until: 150m
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3, afterJob: reset, drain: 1m, tags: {"macwarden:managed": "true"}}]
jobs: [{group: ci, at: 0m, count: 9, takes: 20m}]
steps: [{at: 5m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2"}]
expect: {status: succeeded, onImage.ami-0bbbbbbbbbbbbbbb2: 3, swapped: 9, terminated: 0, jobs.done: 9, jobs.killed: 0}
