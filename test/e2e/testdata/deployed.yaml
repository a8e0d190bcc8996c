# Served in real time, so everything takes seconds.
name: deployed
engine: aws
timings: {stop: 2s, swap: 8s, boot: 3s, stale: 0s}
images:
  - {id: ami-0aaaaaaaaaaaaaaa1}
  - {id: ami-0bbbbbbbbbbbbbbb2}
hosts:
  - {id: h-0a00000000000000a, tags: {"macwarden:managed": true}}
  - {id: h-0b00000000000000b, tags: {"macwarden:managed": true}}
  - {id: h-0d00000000000000d, tags: {"macwarden:managed": true}}
instances:
  - id: i-0c00000000000000c
    host: h-0a00000000000000a
    image: ami-0aaaaaaaaaaaaaaa1
    tags: {"macwarden:managed": true}
  - id: i-0e00000000000000e
    host: h-0d00000000000000d
    image: ami-0aaaaaaaaaaaaaaa1
    tags: {"macwarden:managed": true, "macwarden:relaunch": on-stop}
groups:
  - {name: my-asg, image: ami-0aaaaaaaaaaaaaaa1, size: 0, max: 1, spareHosts: 1, hooks: true, tags: {"macwarden:managed": true}}
