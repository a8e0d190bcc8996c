# Past the drain timeout the termination goes on.
name: scale-in-outlasts-its-drain
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, min: 0, drain: 9h, tags: {"macwarden:managed": "true"}}
steps:
  - {at: 0m, outside: set-desired, target: ci, value: 0}
expect:
  errorCode: DrainFailed
  terminated: 1
  minutes: {min: 240, max: 243}
