# Only --force leaves them detached.
# says: --force
# says: the use of 1 data volume
# says: The data volumes of i-0c00000000000000c are kept, detached
name: surge-refuses-data-volumes
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
  - {id: h-0b00000000000000b}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy surge --host h-0b00000000000000b", exit: 2}
  - {at: 1m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy surge --host h-0b00000000000000b --force", exit: 0}
expect:
  errorCode: InvalidInput
  launched: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
