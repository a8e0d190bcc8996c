# A wait ends once a launch would work; one for a failed or unknown host does not linger.
name: wait
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, scrubLeft: 30m}
  - {id: h-0b00000000000000b, state: permanent-failure}
steps:
  - {at: 0m, run: "wait h-0a00000000000000a", exit: 0}
  - {at: 0m, run: "wait h-0a00000000000000a h-0b00000000000000b --any", exit: 0}
  - {at: 0m, run: "wait h-0a00000000000000a h-0b00000000000000b", exit: 1}
  - {at: 0m, run: "wait h-0c00000000000000c", exit: 1}
  - {at: 0m, run: "wait h-0a00000000000000a --timeout 10m", exit: 3}
expect:
  minutes: {min: 33, max: 35}
