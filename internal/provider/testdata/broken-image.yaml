# A change that is rolled back stays in the plan.
# says: (Unhealthy)
name: broken-image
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
      terraform template '{"ImageId": "$BROKEN", "InstanceType": "mac2.metal"}'
  - at: 11m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST"]' --boot-timeout 6m
    exit: 1
  - at: 50m
    run: >-
      terraform plan instance --name builder --host-ids '["$HOST"]' --boot-timeout 6m
    exit: 2
  - at: 51m
    run: >-
      terraform template '{"ImageId": "$NEW", "InstanceType": "mac2.metal"}'
  - at: 52m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST"]'
expect: {launched: 1, onImage.$NEW: 1}
