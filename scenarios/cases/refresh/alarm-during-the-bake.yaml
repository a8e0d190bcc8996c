# Every member goes back, and so does the template: the one launched later has the old image.
name: alarm-during-the-bake
alarms: [builds-failing]
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 4, max: 5, spareHosts: 1}
steps:
  - {at: 0m, run: "refresh ci --image ami-0bbbbbbbbbbbbbbb2 --min-healthy 50 --alarm builds-failing --bake-time 1h"}
  - {at: 50m, outside: set-alarm, target: builds-failing, value: ALARM}
  - {at: 3h, outside: set-desired, target: ci, value: 5}
expect:
  errorCode: Unhealthy
  minInService: 2
  onImage.ami-0aaaaaaaaaaaaaaa1: 5
