# Nothing would carry on a rollout that the provider left.
# says: wait = false
name: no-wait-no-stack
timings: {terminate: 1m, stop: 1m, scrub: 10m, settle: 1m, boot: 2m, swap: 4m}
images: $IMAGES
engine: local
groups: [{name: ci, image: $OLD, size: 2, tags: {$MANAGED}}]
steps:
  - at: 0m
    run: >-
      terraform apply refresh --group-name ci --min-healthy 50 --image-id $NEW --wait false
    exit: 1
expect: {swapped: 0}
