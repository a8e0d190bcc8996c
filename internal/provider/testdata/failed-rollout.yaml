# A failed rollout fails the apply, and the next plan still has it.
# says: (Unhealthy)
name: failed-rollout
timings: {terminate: 1m, stop: 1m, scrub: 10m, settle: 1m, boot: 2m, swap: 4m}
images: $IMAGES
groups: [{name: ci, image: $OLD, size: 2, tags: {$MANAGED}}]
steps:
  - at: 0m
    run: >-
      terraform apply refresh --group-name ci --min-healthy 50
  - at: 2m
    run: >-
      terraform apply refresh --group-name ci --min-healthy 50 --image-id $BROKEN --canary 1 --boot-timeout 6m
    exit: 1
  - at: 40m
    run: >-
      terraform plan refresh --group-name ci --min-healthy 50 --image-id $BROKEN --canary 1 --boot-timeout 6m
    exit: 2
  - at: 45m
    run: >-
      terraform apply refresh --group-name ci --min-healthy 50 --image-id $NEW
expect: {onImage.$NEW: 2}
