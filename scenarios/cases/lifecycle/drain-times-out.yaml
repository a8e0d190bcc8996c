# The Mac is left as it was, and put back to work.
# says: Undraining
name: drain-times-out
documents: [{name: drain, takes: 5h}]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:drain": drain, "macwarden:undrain": undrain}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --drain-timeout 1h"}
expect:
  errorCode: DrainFailed
  swapped: 0
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
