# A host that is in use is not waited for. One whose instance is leaving is, to the end of its scrub.
name: wait-unless-running
images: [{id: ami-0aaaaaaaaaaaaaaa1}]
hosts: [{id: h-0a00000000000000a}]
instances: [{id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}]
steps:
  - {at: 0m, run: wait h-0a00000000000000a --unless-running --timeout 1m}
  - {at: 2m, outside: terminate, target: i-0c00000000000000c}
  - {at: 3m, run: wait h-0a00000000000000a --unless-running}
expect: {status: succeeded, minutes: {min: 124, max: 127}}
