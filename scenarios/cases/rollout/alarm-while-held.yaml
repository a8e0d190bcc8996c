# An alarm needs no approval to roll the canary back.
name: alarm-while-held
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
alarms: [builds-failing]
groups: [{name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 2}]
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --canary 1 --hold --alarm builds-failing"}
  - {at: 40m, outside: set-alarm, target: builds-failing, value: ALARM}
expect: {errorCode: Unhealthy, minutes: {max: 60}, swapped: 2, onImage.ami-0aaaaaaaaaaaaaaa1: 2}
