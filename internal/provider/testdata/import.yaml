# An imported Mac is left as it is.
# says: instance_id = $MAC
name: import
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
expect: {launched: 0, terminated: 0, swapped: 0, minInService: 1}
