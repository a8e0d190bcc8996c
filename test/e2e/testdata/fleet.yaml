# What a fleet's custom resources find: a zone without Macs, and an empty group's hosts.
name: fleet
zones:
  - {name: us-east-1a}
  - {name: us-east-1b, offers: [m5.large]}
resourceGroups:
  - {name: macwarden-fleet-ci}
  - {name: shared}
hosts:
  - {id: h-0a00000000000000a, resourceGroup: macwarden-fleet-ci}
  - {id: h-0b00000000000000b, resourceGroup: macwarden-fleet-ci}
  - {id: h-0d00000000000000d, resourceGroup: shared}
