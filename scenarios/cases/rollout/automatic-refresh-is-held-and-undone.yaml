# Tags give an automatic refresh its canary and its hold. What a person has undone is not tried again.
# says: the refresh of ci waits for approval
# says: To go on: macwarden ops approve
name: automatic-refresh-is-held-and-undone
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
engine: aws
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, tags: {"macwarden:managed": "true", "macwarden:refresh": auto, "macwarden:refresh:canary": "1", "macwarden:refresh:hold": "true"}}
steps:
  - {at: 5m, outside: new-image, target: ci, value: ami-0bbbbbbbbbbbbbbb2}
  - {at: 1h, run: "ops approve {operation}", exit: 0}
  - {at: 90m, run: "rollback ci", exit: 0}
until: 3h
expect: {status: succeeded, swapped: 4, onImage.ami-0aaaaaaaaaaaaaaa1: 2}
