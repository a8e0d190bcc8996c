# H7: an early start is refused with an unusual code, as HTTP 500.
name: h7-other-refusal-codes
assume: {usualRefusalCodes: false}
timings: {settle: 8m}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
hosts:
  - {id: h-0a00000000000000a, scrubLeft: 20m}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, state: stopped}
steps:
  - {at: 0m, run: "start i-0c00000000000000c"}
expect:
  status: succeeded
  minutes: {min: 40, max: 42}
  onImage.ami-0aaaaaaaaaaaaaaa1: 1
