# A Mac is drained before it is destroyed, and its own tag does not bring it back.
# says: is drained with drain, and then terminated
name: short-destroy
timings: {terminate: 1m, stop: 1m, scrub: 10m, settle: 1m, boot: 2m, swap: 4m}
images: $IMAGES
hosts: [{id: $HOST, tags: {$MANAGED}}]
documents: [{name: drain}]
until: 40m
steps:
  - at: 0m
    run: >-
      terraform template '{"ImageId": "$OLD", "InstanceType": "mac2.metal"}'
  - at: 1m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST"]' --poll 1m --settle 1m --tags '{"macwarden:drain": "drain", "macwarden:relaunch": "always"}'
  - at: 10m
    run: >-
      terraform destroy instance
expect: {launched: 1, terminated: 1, onImage.$OLD: 0, calls.SendCommand: {min: 1}}
