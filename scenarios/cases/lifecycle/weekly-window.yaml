# The simulation begins on a Monday at 09:00.
name: weekly-window
engine: aws
config: {refreshWindow: "Mon 11:00-12:00"}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
groups:
  - {name: ci, image: ami-0aaaaaaaaaaaaaaa1, size: 1, tags: {"macwarden:managed": "true", "macwarden:refresh": auto}}
steps:
  - {at: 0m, outside: new-image, target: ci, value: ami-0bbbbbbbbbbbbbbb2}
until: 130m
expect:
  status: succeeded
  minutes: {min: 133, max: 138}
  onImage.ami-0bbbbbbbbbbbbbbb2: 1
