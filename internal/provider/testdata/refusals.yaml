# What cannot be done is refused with its cause.
# says: a placement group
# says: "soon"
# says: A Mac is imported by its instance id
# says: (NotFound)
name: refusals
timings: {terminate: 1m, stop: 1m, scrub: 10m, settle: 1m, boot: 2m, swap: 4m}
images: $IMAGES
hosts: [{id: $HOST, tags: {$MANAGED}}]
steps:
  - at: 0m
    run: >-
      terraform template '{"ImageId": "$OLD", "InstanceType": "mac2.metal", "Placement": {"GroupName": "close"}}'
  - at: 1m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST"]'
    exit: 1
  - at: 3m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST"]' --timeout soon
    exit: 1
  - at: 4m
    run: >-
      terraform import instance builder
    exit: 1
  - at: 5m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST"]' --launch-template-version 9
    exit: 1
expect: {launched: 0}
