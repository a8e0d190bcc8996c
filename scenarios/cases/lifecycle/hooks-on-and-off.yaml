# One command adds the hooks, and one removes them.
name: hooks-on-and-off
engine: aws
documents: [{name: drain, takes: 20m}]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2, min: 0, tags: {"macwarden:managed": "true", "macwarden:drain": drain}}
steps:
  - {at: 0m, run: "hooks add ci", exit: 0}
  - {at: 1m, outside: set-desired, target: ci, value: 1}
  - {at: 40m, run: "hooks remove ci", exit: 0}
  - {at: 41m, outside: set-desired, target: ci, value: 0}
expect:
  status: succeeded
  terminated: 2
  calls.SendCommand: 1
