# The old root is back on the Mac when its task fails. The swap that follows must not have AWS delete it.
name: swap-back-fails-after-the-exchange
assume: {succeededBeforeBoot: false}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2, boots: false}
hosts: [{id: h-0a00000000000000a}]
instances: [{id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1}]
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000c --image ami-0bbbbbbbbbbbbbbb2 --boot-timeout 20m"}
  - {at: 43m, outside: hang, target: i-0c00000000000000c}
expect: {status: failed, errorCode: Unhealthy, swapped: 3, violations: 0}
