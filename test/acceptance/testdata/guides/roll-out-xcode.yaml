name: roll-out-xcode
images: [{id: ami-0a1a1a1a1a1a1a1a1, macOS: "15.6"}, {id: ami-0b2b2b2b2b2b2b2b2, macOS: "26.1"}]
prices: {hosts: {mac2.metal: 0.65, mac-m4.metal: 1.23}, volumes: {gp3: 0.08}}
engine: aws
groups: [{name: ci, image: ami-0a1a1a1a1a1a1a1a1, size: 4, drain: 1m, tags: {"macwarden:managed": "true"}}]
steps:
  - {at: 0m, run: "refresh ci --image ami-0b2b2b2b2b2b2b2b2 --min-healthy 50 --canary 1 --hold --detach"}
  - {at: 30m, run: "status ci"}
  - {at: 40m, run: "ops approve {operation} --gate 1"}
  - {at: 90m, run: "status ci"}
  - {at: 91m, run: "rollback ci --detach"}
