# H3: a state that we have never heard of is not ready.
name: h3-unknown-state
hosts:
  - {id: h-0a00000000000000a, state: recalibrating}
steps:
  - {at: 0m, run: "wait h-0a00000000000000a --timeout 20m", exit: 3}
expect:
  errorCode: HostTimeout
  minutes: {min: 20, max: 21}
