# It follows a Mac that a person has relaunched.
name: relaunched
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
  - at: 10m
    run: >-
      relaunch $MAC --strategy replace
  - at: 15m
    run: >-
      terraform plan instance --name builder --host-ids '["$HOST"]'
  - at: 60m
    run: >-
      terraform plan instance --name builder --host-ids '["$HOST"]'
expect: {launched: 1, terminated: 1, onImage.$OLD: 1}
