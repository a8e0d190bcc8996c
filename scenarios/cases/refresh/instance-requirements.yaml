# A template with instance requirements names no type, so no member has the wrong one.
# says: is up to date
# says: takes its types from
name: instance-requirements
images:
  - {id: ami-0aaaaaaaaaaaaaaa1, arch: x86_64}
  - {id: ami-0bbbbbbbbbbbbbbb2, arch: x86_64}
  - {id: ami-0ccccccccccccccc3, arch: x86_64, boots: false}
groups:
  - {name: web, type: m5.large, image: ami-0aaaaaaaaaaaaaaa1, size: 3, source: requirements}
steps:
  - {at: 0m, run: plan refresh web --image ami-0bbbbbbbbbbbbbbb2 --strategy surge, exit: 0}
  - {at: 1m, run: refresh web --image ami-0bbbbbbbbbbbbbbb2 --strategy surge, exit: 0}
  - {at: 1h, run: refresh web, exit: 0}
  - {at: 2h, run: refresh web --type m5.xlarge, exit: 2}
  - {at: 3h, run: refresh web --image ami-0ccccccccccccccc3 --canary 1, exit: 1}
expect:
  launched: 3
  terminated: 3
  onImage.ami-0bbbbbbbbbbbbbbb2: 3
  groups.web.desired: 3
