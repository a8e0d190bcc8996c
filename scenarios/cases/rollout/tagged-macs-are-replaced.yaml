# Each keeps its addresses and its data volume, and the same command finishes what a killed one began.
name: tagged-macs-are-replaced
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, marketplace: true}
timings: {scrub: 20m}
hosts: [{id: h-0a00000000000000a}, {id: h-0a00000000000000b}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1, elasticIp: true, tags: {role: build}}
  - {id: i-0c00000000000000b, host: h-0a00000000000000b, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1, tags: {role: build}}
steps:
  - {at: 0m, run: "refresh --tag role=build --image ami-0bbbbbbbbbbbbbbb2"}
  - {at: 15m, outside: kill}
  - {at: 20m, run: "refresh --tag role=build --image ami-0bbbbbbbbbbbbbbb2"}
expect: {status: succeeded, launched: 2, minInService: 1, onImage.ami-0bbbbbbbbbbbbbbb2: 2}
