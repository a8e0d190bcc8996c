# The drained member goes although its zone has none to spare, and the zones are then evened out.
# says: and any that must be replaced to even out the zones
name: restored-with-the-drained-member-alone-in-its-zone
zones: [{name: us-east-1a}, {name: us-east-1b}, {name: us-east-1c}]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, marketplace: true}
documents: [{name: drain, takes: 20m}]
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4, spareHosts: 3, zones: [us-east-1a, us-east-1b, us-east-1c], tags: {"macwarden:drain": drain}}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --max-healthy 120 --checkpoints 25,100"}
  - {at: 135s, outside: kill}
  - {at: 135s, outside: lose-state}
  - {at: 55m, run: "restore ci", exit: 0}
expect:
  terminated: 2
  groups.ci.desired: 4
  groups.ci.max: 4
