# One is done and one is in flight.
name: tagged-macs-are-cancelled-back
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts: [{id: h-0a00000000000000a}, {id: h-0a00000000000000b}, {id: h-0a00000000000000c}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
  - {id: i-0c00000000000000b, host: h-0a00000000000000b, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
  - {id: i-0c00000000000000c, host: h-0a00000000000000c, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
steps:
  - {at: 0m, run: "refresh --tag role=build --image ami-0bbbbbbbbbbbbbbb2"}
  - {at: 20m, run: "ops cancel {operation} --rollback", exit: 0}
expect: {errorCode: Cancelled, swapped: 4, minInService: 2, onImage.ami-0aaaaaaaaaaaaaaa1: 3}
