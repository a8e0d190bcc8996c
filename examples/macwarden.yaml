# Settings for the deployed stack. Copy this file and keep what you
# need: every key is optional. docs/reference/settings.md explains each.

# Report what would be done unasked, and do none of it.
observeOnly: false

# What the stack may use. Entries take IAM's * and ? wildcards.
allow:
  roles: ["arn:aws:iam::111122223333:role/ci-mac-*"]
  imageOwners: ["444455556666"]
  imageParameters: [/images/macos/*]
  launchTemplates: [lt-0123456789abcdef0]
  resourceGroups: [ci-macs]
  documents: [DrainBuildAgent, UndrainBuildAgent, BuildAgentReady]
  dnsZones: [Z0123456789ABCDEFGHIJ]
  keys: ["arn:aws:kms:us-east-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab"]

# For hosts tagged macwarden:pool=ci. The budget is the number of replacements for
# failed hosts that the pool may hold at once; warm hosts are kept however idle they are.
pools:
  ci: {budget: 6, warm: 1}

# In USD: a host's hour, and a volume's GiB-month. Put in your own.
prices:
  hosts: {mac2.metal: 0.65}
  volumes: {gp3: 0.08}

# When unasked refreshes may begin, in UTC.
refreshWindow: Sat 02:00-06:00

# When the stack deletes the old root volumes that it has kept of managed Macs. Without this, never.
rootRetention: 30d

notify:
  emails: [mac-fleet@example.com]

permissionsBoundary: workload-boundary
kmsKeyArn: arn:aws:kms:us-east-1:111122223333:key/0987dcba-09fe-87dc-65ba-ab0987654321
logRetentionDays: 30
