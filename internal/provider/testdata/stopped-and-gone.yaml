# A Mac that was stopped is started, and one that was terminated is launched again.
# says: is started
name: stopped-and-gone
timings: {terminate: 1m, stop: 1m, scrub: 10m, settle: 1m, boot: 2m, swap: 4m}
images: $IMAGES
hosts: [{id: $HOST, tags: {$MANAGED}}]
instances: [{id: $MAC, host: $HOST, image: $OLD, dataVolumes: 1, tags: {$MANAGED}}]
steps:
  - at: 0m
    run: >-
      terraform template '{"ImageId": "$OLD", "InstanceType": "mac2.metal"}'
  - at: 1m
    run: >-
      terraform import instance $MAC
  - at: 2m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST"]'
  - {at: 10m, outside: stop, target: $MAC}
  - at: 12m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST"]'
  - {at: 40m, outside: terminate, target: $MAC}
  - at: 43m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST"]'
expect: {launched: 1, terminated: 1, onImage.$OLD: 1}
