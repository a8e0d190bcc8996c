# says: It was asked for during 20m.
name: wait-for-capacity-runs-out
zones: [{name: us-east-1a, capacity: 0}]
images: [{id: ami-0aaaaaaaaaaaaaaa1}]
hosts: [{id: h-0a00000000000000a}]
instances: [{id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}]
steps: [{at: 0m, run: "relaunch i-0c00000000000000c --type mac2-m2.metal --max-new-hosts 1 --wait-for-capacity 20m"}]
expect: {status: failed, errorCode: NoCapacity, minutes: {min: 20, max: 22}, minInService: 1}
