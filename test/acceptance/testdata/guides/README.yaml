name: README
images: [{id: ami-0a1a1a1a1a1a1a1a1, macOS: "15.6"}, {id: ami-0b2b2b2b2b2b2b2b2, macOS: "26.1"}]
prices: {hosts: {mac2.metal: 0.65, mac-m4.metal: 1.23}, volumes: {gp3: 0.08}}
hosts: [{id: h-0123456789abcdef0}]
instances: [{id: i-0123456789abcdef0, host: h-0123456789abcdef0, image: ami-0a1a1a1a1a1a1a1a1, dataVolumes: 1, tags: {Name: signing}}]
steps:
  - {at: 0m, run: "status"}
  - {at: 1m, run: "plan relaunch i-0123456789abcdef0 --image ami-0b2b2b2b2b2b2b2b2"}
  - {at: 2m, run: "relaunch i-0123456789abcdef0 --image ami-0b2b2b2b2b2b2b2b2"}
