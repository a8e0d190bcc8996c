# A host that fails during the scrub costs nothing but time.
name: resume-on-another-host
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace", exit: 1}
  - {at: 30m, outside: fail-host, target: h-0a00000000000000a}
  - {at: 40m, run: "ops resume {operation} --host h-0b00000000000000b", exit: 0}
expect:
  errorCode: HostFailed
  launched: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
