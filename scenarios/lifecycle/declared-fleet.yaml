# A fleet in macwarden.yaml is refreshed with nothing under allow: its template is known by a tag.
name: declared-fleet
engine: aws
config:
  allow: {launchTemplates: [], resourceGroups: [], documents: [], roles: []}
  fleets:
    ci: {type: mac2.metal, image: ami-0aaaaaaaaaaaaaaa1, network: {vpc: vpc-00000000000000001}, agent: github}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
resourceGroups:
  - {name: macwarden-fleet-ci, autoAllocate: true}
groups:
  - name: ci
    image: ami-0aaaaaaaaaaaaaaa1
    size: 2
    spareHosts: 1
    hooks: true
    version: "1"
    resourceGroup: macwarden-fleet-ci
    templateTags: {"macwarden:fleet": ci}
    tags: {"macwarden:managed": "true", "macwarden:drain": macwarden-github-drain, "macwarden:ready": macwarden-github-ready}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --strategy surge"}
expect:
  status: succeeded
  onImage.ami-0bbbbbbbbbbbbbbb2: 2
  hostsAllocated: 0
  stack.denials: 0
