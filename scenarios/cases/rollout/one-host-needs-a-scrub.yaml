# H14: the member on the host with old firmware is replaced, and the others are swapped.
# says: cannotBootMacOS
# says: others are replaced, since the firmware of
name: one-host-needs-a-scrub
images:
  - {id: ami-0aaaaaaaaaaaaaaa1, macOS: "14.7"}
  - {id: ami-0bbbbbbbbbbbbbbb2, macOS: "15.6"}
timings: {scrub: 20m}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 3}]
steps:
  - {at: 0m, outside: set-firmware, target: ci, value: "15.3 14.7"}
  - {at: 1m, run: "status"}
  - {at: 2m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --canary 1"}
expect: {status: succeeded, swapped: 2, terminated: 1, minInService: 2, onImage.ami-0bbbbbbbbbbbbbbb2: 3}
