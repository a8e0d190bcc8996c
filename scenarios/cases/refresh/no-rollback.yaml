# What has been changed stays so.
name: no-rollback
alarms: [builds-failing]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 50 --alarm builds-failing --no-rollback"}
  - {at: 10m, outside: set-alarm, target: builds-failing, value: ALARM}
expect:
  errorCode: Unhealthy
  onImage.ami-0aaaaaaaaaaaaaaa1: 2
  onImage.ami-0bbbbbbbbbbbbbbb2: 2
