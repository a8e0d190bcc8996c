# A tag is no way to run code, and the hook still ends.
# says: allow.documents
name: document-not-allowed
engine: aws
config: {allow: {documents: []}}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, min: 0, drain: 3h, tags: {"macwarden:managed": "true"}}
steps:
  - {at: 0m, outside: set-desired, target: ci, value: 0}
expect:
  errorCode: Denied
  terminated: 1
  minutes: {max: 3}
  calls.SendCommand: 0
