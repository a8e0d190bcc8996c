name: new-hardware
images: [{id: ami-0a1a1a1a1a1a1a1a1, macOS: "15.6"}, {id: ami-0b2b2b2b2b2b2b2b2, macOS: "26.1"}]
prices: {hosts: {mac2.metal: 0.65, mac-m4.metal: 1.23}, volumes: {gp3: 0.08}}
groups: [{name: ci, image: ami-0a1a1a1a1a1a1a1a1, size: 2}]
zones: [{name: us-east-1a}, {name: us-east-1b, offers: [mac2.metal]}]
steps:
  - {at: 0m, run: "offerings mac-m4.metal"}
  - {at: 1m, run: "plan refresh ci --type mac-m4.metal --max-new-hosts 2"}
  - {at: 2m, run: "refresh ci --type mac-m4.metal --max-new-hosts 2 --wait-for-capacity 12h --release-old-hosts"}
