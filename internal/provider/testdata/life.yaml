# Each change takes the best strategy, and a Mac that is destroyed and created again waits for its host.
# says: is changed by a swap
# says: is changed by a move
# says: is changed by a replace
# says: It buys no host.
# says: A running build will be ended
name: life
timings: {terminate: 1m, stop: 1m, scrub: 10m, settle: 1m, boot: 2m, swap: 4m}
images: $IMAGES
hosts: [{id: $HOST, tags: {$MANAGED}}, {id: $SPARE, type: mac2-m2.metal, tags: {$MANAGED}}]
steps:
  - at: 0m
    run: >-
      terraform template '{"ImageId": "$OLD", "InstanceType": "mac2.metal"}'
  - at: 1m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST", "$SPARE"]'
  - at: 20m
    run: >-
      terraform template '{"ImageId": "$NEW", "InstanceType": "mac2.metal"}'
  - at: 21m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST", "$SPARE"]'
  - at: 50m
    run: >-
      terraform template '{"ImageId": "$NEW", "InstanceType": "mac2-m2.metal"}'
  - at: 51m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST", "$SPARE"]'
  - at: 80m
    run: >-
      terraform template '{"ImageId": "$NEW", "InstanceType": "mac2-m2.metal", "UserData": "VE9LRU49aHVudGVyMg=="}'
  - at: 81m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST", "$SPARE"]'
  - at: 130m
    run: >-
      terraform destroy instance
  - at: 140m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST", "$SPARE"]'
expect: {launched: 3, terminated: 2, swapped: 1, hostsAllocated: 0, onType.mac2-m2.metal: 1, onImage.$NEW: 1}
