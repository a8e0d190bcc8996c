# Tags and security groups change with no downtime.
# says: "team":tftypes.String<"mobile">
name: in-place
timings: {terminate: 1m, stop: 1m, scrub: 10m, settle: 1m, boot: 2m, swap: 4m}
images: $IMAGES
hosts: [{id: $HOST, tags: {$MANAGED}}]
steps:
  - at: 0m
    run: >-
      terraform template '{"ImageId": "$OLD", "InstanceType": "mac2.metal"}'
  - at: 1m
    run: >-
      terraform apply instance --name builder --host-ids '["$HOST"]' --tags '{"a": "1"}'
  - at: 10m
    run: >-
      terraform template '{"ImageId": "$OLD", "InstanceType": "mac2.metal", "SecurityGroupIds": ["sg-00000000000000002"]}'
  - at: 11m
    run: >-
      terraform apply instance --name renamed --host-ids '["$HOST"]' --tags '{"b": "2"}' --provider '{"default_tags": {"tags": {"team": "mobile"}}}'
expect: {launched: 1, terminated: 0, swapped: 0, calls.ModifyNetworkInterfaceAttribute: 1}
