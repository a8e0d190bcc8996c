# Ctrl-C changes nothing more, and says how to go on.
# says: nothing is lost
name: interrupted
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, dataVolumes: 1}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --strategy replace"}
  - {at: 30m, outside: interrupt}
  - {at: 31m, run: "ops list"}
  - {at: 3h, run: "ops resume {operation}", exit: 0}
expect:
  status: succeeded
  launched: 1
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
