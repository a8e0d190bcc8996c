# New user data takes a replace.
name: short-replace
timings: {terminate: 1m, scrub: 3m, settle: 1m, boot: 2m}
images: $IMAGES
hosts: [{id: $HOST, tags: {$MANAGED}}]
steps:
  - at: 0m
    run: >-
      terraform template '{"ImageId": "$OLD", "InstanceType": "mac2.metal"}'
  - at: 1m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST"]' --poll 1m --settle 1m
  - at: 10m
    run: >-
      terraform template '{"ImageId": "$OLD", "InstanceType": "mac2.metal", "UserData": "VE9LRU49aHVudGVyMg=="}'
  - at: 11m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST"]' --poll 1m --settle 1m
expect: {launched: 2, terminated: 1, onImage.$OLD: 1}
