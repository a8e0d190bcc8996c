# I3: the recovery may still read the Mac as running. It neither changes nor terminates it.
name: read-lags-behind-the-termination
engine: aws
timings: {scrub: 5m, stale: 20s}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:managed": "true", "macwarden:relaunch": on-terminate}}
faults: {duplicateEvents: 1}
steps:
  - {at: 290s, outside: terminate, target: i-0c00000000000000c}
expect:
  status: succeeded
  launched: 1
  calls.TerminateInstances: 0
