# H4: the host says "available" for ten and a half minutes before its scrub shows.
name: h4-available-is-not-free
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}
steps:
  - {at: 0m, outside: terminate, target: i-0c00000000000000c}
  - {at: 0m, run: "wait h-0a00000000000000a --settle 15s"}
expect:
  status: succeeded
  minutes: {min: 120, max: 122}
