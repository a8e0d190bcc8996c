# It follows a Mac that the stack has relaunched, and shows no change meanwhile.
# says: instance_state = terminated
name: recovered
timings: {terminate: 1m, stop: 1m, scrub: 10m, settle: 1m, boot: 2m, swap: 4m}
images: $IMAGES
engine: aws
hosts: [{id: $HOST, tags: {$MANAGED}}]
instances: [{id: $MAC, host: $HOST, image: $OLD, dataVolumes: 1, tags: {$MANAGED, "macwarden:relaunch": on-terminate}}]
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
  - {at: 10m, outside: terminate, target: $MAC}
  - at: 15m
    run: >-
      terraform plan instance --name builder --host-ids '["$HOST"]'
  - at: 60m
    run: >-
      terraform plan instance --name builder --host-ids '["$HOST"]'
  - at: 61m
    run: >-
      terraform destroy instance
expect: {launched: 1, terminated: 2, onImage.$OLD: 0}
