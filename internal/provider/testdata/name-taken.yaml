# A second resource cannot take a Mac by its name.
# says: is in use by
# says: an import block whose id is
name: name-taken
timings: {terminate: 1m, stop: 1m, scrub: 10m, settle: 1m, boot: 2m, swap: 4m}
images: $IMAGES
hosts: [{id: $HOST, tags: {$MANAGED}}]
steps:
  - at: 0m
    run: >-
      terraform template '{"ImageId": "$OLD", "InstanceType": "mac2.metal"}'
  - at: 1m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST"]'
  - at: 10m
    run: >-
      terraform apply instance.second --name builder --host-ids '["$HOST"]'
    exit: 1
expect: {launched: 1, terminated: 0}
