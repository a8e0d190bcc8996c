# The group allows its members a day.
name: old-members-are-replaced
engine: aws
timings: {scrub: 10m}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, spareHosts: 1, tags: {"macwarden:managed": "true", "macwarden:refresh": auto, "macwarden:max-lifetime": 1d}}
until: 25h
expect:
  status: succeeded
  terminated: 1
  swapped: 0
  minInService: 1
