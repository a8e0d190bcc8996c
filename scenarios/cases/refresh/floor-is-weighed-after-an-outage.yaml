# One member is on its way out of its target group when the credentials expire, and the other dies meanwhile.
# says: back for now
name: floor-is-weighed-after-an-outage
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, targetGroups: [web]}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2"}
  - {at: 2m, outside: expire-credentials, value: 20m}
  - {at: 15m, outside: terminate, target: ci}
expect:
  status: succeeded
  minInService: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 2
