# A retried pipeline does not wipe the Mac a second time.
# says: already is a mac2.metal on ami-0bbbbbbbbbbbbbbb2
name: unchanged-is-left-alone
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts: [{id: h-0a00000000000000a}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: ami-0aaaaaaaaaaaaaaa1, tags: {role: build}}
steps:
  - {at: 0m, run: "relaunch i-0c00000000000000a --image ami-0bbbbbbbbbbbbbbb2 --if-changed"}
  - {at: 30m, run: "relaunch i-0c00000000000000a --image ami-0bbbbbbbbbbbbbbb2 --if-changed"}
expect: {status: succeeded, swapped: 1, minutes: {max: 30.5}}
