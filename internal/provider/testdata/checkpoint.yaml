# What a last checkpoint leaves is no drift, and a new template version is.
name: checkpoint
timings: {terminate: 1m, stop: 1m, scrub: 10m, settle: 1m, boot: 2m, swap: 4m}
images: $IMAGES
groups: [{name: ci, image: $OLD, size: 2, tags: {$MANAGED}}]
steps:
  - at: 0m
    run: >-
      terraform apply refresh --group-name ci --min-healthy 50 --image-id $NEW --checkpoints [50]
  - at: 30m
    run: >-
      terraform plan refresh --group-name ci --min-healthy 50 --image-id $NEW --checkpoints [50]
  - at: 35m
    run: >-
      terraform apply refresh --group-name ci --min-healthy 50
  - {at: 60m, outside: new-image, target: ci, value: $OLD}
  - at: 62m
    run: >-
      terraform plan refresh --group-name ci --min-healthy 50
    exit: 2
expect: {onImage.$NEW: 2}
