# Served at 300 times real time: a swap takes 3 seconds, and a scrub 22.
name: provider
# The AWS provider fails if the first read of a new group does not list it.
timings: {stale: 0s}
zones:
  - {name: us-east-1a}
  - {name: us-east-1b, offers: [m5.large]}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
  - {id: ami-0ccccccccccccccc3, boots: false}
hosts:
  - {id: h-0b00000000000000b}
  - {id: h-0d00000000000000d, type: mac2-m2.metal}
  - {id: h-0e00000000000000e, autoPlacement: true}
  - {id: h-0f00000000000000f, autoPlacement: true}
