# The owner's template already names the new image, as after a Terraform apply.
name: owners-new-version-is-contained
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, max: 3, spareHosts: 1}]
steps:
  - {at: 0m, outside: new-image, target: ci, value: ami-0bbbbbbbbbbbbbbb2}
  - {at: 1m, run: "refresh ci --canary 1 --bake-time 30m"}
  - {at: 20m, outside: set-desired, target: ci, value: 3}
expect: {status: succeeded, launched: 1, swapped: 3, onImage.ami-0bbbbbbbbbbbbbbb2: 3}
