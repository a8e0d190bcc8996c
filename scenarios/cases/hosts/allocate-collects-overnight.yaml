# says: AWS is sold out (InsufficientHostCapacity). Asking again every 2m
name: allocate-collects-overnight
zones: [{name: us-east-1a, capacity: 1}]
images: [{id: ami-0aaaaaaaaaaaaaaa1}]
steps:
  - {at: 0m, run: "hosts allocate mac2.metal --count 3 --wait-for-capacity 2h"}
  - {at: 20m, outside: set-capacity, target: us-east-1a, value: 1}
  - {at: 50m, outside: set-capacity, target: us-east-1a, value: 5}
expect: {status: succeeded, hostsAllocated: 3}
