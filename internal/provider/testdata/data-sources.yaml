# A host is read and awaited, under an assumed role.
# says: readiness = scrubbing
# says: readiness = ready
# says: "zone":tftypes.String<"us-east-1a">
# says: AccessDenied
name: data-sources
timings: {terminate: 1m, stop: 1m, scrub: 10m, settle: 1m, boot: 2m, swap: 4m}
images: $IMAGES
engine: local
hosts: [{id: $HOST, scrubLeft: 8m}]
zones: [{name: us-east-1a}, {name: us-east-1b, offers: [m5.large]}]
steps:
  - at: 0m
    run: >-
      terraform read host --host-id $HOST
  - at: 1m
    run: >-
      terraform read host --host-id $HOST --wait true --provider '{"assume_role": [{"role_arn": "arn:aws:iam::123456789012:role/operator"}]}'
  - at: 20m
    run: >-
      terraform read offerings --instance-types '["mac2.metal"]' --vpc-id vpc-00000000000000001
  - at: 21m
    run: >-
      terraform read host --host-id $HOST --provider '{"assume_role": [{"role_arn": "arn:aws:iam::123456789012:role/other"}]}'
    exit: 1
expect: {calls.AssumeRole: {min: 2}}
