# The second one cannot be drained, and the first goes back.
# says: 1 changed back, 2 not changed
# says: there is no drain for 2 of these 3 Macs
name: tagged-macs-are-rolled-back
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
documents: [{name: drain, takes: 2m}, {name: broken, takes: 2m, fails: true}, {name: undrain, takes: 1m}]
hosts: [{id: h-0a00000000000000a}, {id: h-0a00000000000000b}, {id: h-0a00000000000000c}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
  - {id: i-0c00000000000000b, host: h-0a00000000000000b, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build, "macwarden:drain": broken, "macwarden:undrain": undrain}}
  - {id: i-0c00000000000000c, host: h-0a00000000000000c, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
steps: [{at: 0m, run: "refresh --tag role=build --image ami-0bbbbbbbbbbbbbbb2"}]
expect: {errorCode: DrainFailed, swapped: 2, minInService: 2, onImage.ami-0aaaaaaaaaaaaaaa1: 3}
