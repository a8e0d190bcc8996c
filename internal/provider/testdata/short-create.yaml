# Creation waits for the scrub.
# says: waits for a host
name: short-create
timings: {terminate: 1m, stop: 1m, scrub: 10m, settle: 1m, boot: 2m, swap: 4m}
images: $IMAGES
hosts: [{id: $HOST, scrubLeft: 3m, tags: {$MANAGED}}]
steps:
  - at: 0m
    run: >-
      terraform template '{"ImageId": "$OLD", "InstanceType": "mac2.metal"}'
  - at: 1m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST"]' --poll 1m --settle 1m
expect: {launched: 1, onImage.$OLD: 1}
