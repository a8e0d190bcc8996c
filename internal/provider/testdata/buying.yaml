# A host is bought only with consent.
# says: max_new_hosts = 1
# says: It buys 1 mac2.metal host
# says: still billed
name: buying
timings: {terminate: 1m, stop: 1m, scrub: 10m, settle: 1m, boot: 2m, swap: 4m}
images: $IMAGES
hosts: []
steps:
  - at: 0m
    run: >-
      terraform template '{"ImageId": "$OLD", "InstanceType": "mac2.metal"}'
  - at: 1m
    run: >-
      terraform apply instance --name builder --pool build
    exit: 1
  - at: 5m
    run: >-
      terraform apply instance --name builder --pool build --max-new-hosts 1
  - at: 30m
    run: >-
      terraform destroy instance
expect: {launched: 1, hostsAllocated: 1}
