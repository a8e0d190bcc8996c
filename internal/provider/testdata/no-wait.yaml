# With wait = false the stack goes on alone, and a later plan learns that it failed.
# says: status = running
# says: did not succeed (Unhealthy)
name: no-wait
timings: {terminate: 1m, stop: 1m, scrub: 10m, settle: 1m, boot: 2m, swap: 4m}
images: $IMAGES
engine: aws
groups: [{name: ci, image: $OLD, size: 2, tags: {$MANAGED}}]
steps:
  - at: 0m
    run: >-
      terraform apply refresh --group-name ci --min-healthy 50 --image-id $BROKEN --boot-timeout 6m --wait false
  - at: 50m
    run: >-
      terraform plan refresh --group-name ci --min-healthy 50 --image-id $BROKEN --boot-timeout 6m --wait false
    exit: 2
expect: {onImage.$OLD: 2}
