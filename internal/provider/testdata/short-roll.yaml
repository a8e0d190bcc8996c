# A group is rolled.
# says: 2 of 2 Macs are changed by swap
name: short-roll
timings: {terminate: 1m, stop: 1m, scrub: 10m, settle: 1m, boot: 2m, swap: 4m}
images: $IMAGES
groups: [{name: ci, image: $OLD, size: 2, tags: {$MANAGED}}]
steps:
  - at: 0m
    run: >-
      terraform apply refresh --group-name ci --min-healthy 50 --image-id $NEW --poll 1m --settle 1m
expect: {swapped: 2, onImage.$NEW: 2}
