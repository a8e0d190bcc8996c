# H10: a release an hour early fails although AWS answers 200; --when-allowed waits.
name: h10-release-after-24-hours
hosts:
  - {id: h-0a00000000000000a, age: 23h}
steps:
  - {at: 0m, run: "hosts release h-0a00000000000000a", exit: 1}
  - {at: 1m, run: "hosts release h-0a00000000000000a --when-allowed", exit: 0}
expect:
  hostsReleased: 1
  minutes: {min: 60, max: 62}
