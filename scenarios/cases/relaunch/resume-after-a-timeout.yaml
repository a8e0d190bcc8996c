# The same command takes up a relaunch that stopped short, long after EC2 has forgotten the instance.
# says: Continue with: macwarden ops resume
name: resume-after-a-timeout
timings: {scrub: 3h}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1, userData: "TOKEN=s3cret"}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace --timeout 1h", exit: 3}
  - {at: 4h, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace", exit: 0}
  - {at: 5h, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace", exit: 0}
expect:
  errorCode: HostTimeout
  launched: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
