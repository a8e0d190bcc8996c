# It is honoured, with the command that lifts it.
# says: --no-disable-api-stop
name: stop-protection
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, stopProtected: true}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --host h-0b00000000000000b", exit: 1}
expect:
  errorCode: Protected
  minInService: 1
