# Each mistake comes with its fix.
# says: the stack may not change it
# says: on-termnate
# says: create-tags
name: doctor
engine: aws
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": "true"}}
instances:
  - {id: i-0c00000000000000c, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {"macwarden:relaunch": on-termnate}}
steps:
  - {at: 0m, run: "doctor", exit: 1}
expect:
  calls.CreateTags: 0
