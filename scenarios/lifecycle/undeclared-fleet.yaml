# A template's tag allows nothing unless the configuration names that fleet.
# says: allow.launchTemplates
name: undeclared-fleet
engine: aws
config:
  allow: {fleets: [ci], launchTemplates: []}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, templateTags: {"macwarden:fleet": other}, tags: {"macwarden:managed": "true"}}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2"}
expect: {status: failed, errorCode: Denied, swapped: 0}
