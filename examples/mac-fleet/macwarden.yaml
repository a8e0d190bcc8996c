# yaml-language-server: $schema=../../macwarden.schema.json
# Two Macs that run GitHub Actions jobs, and take each new image between jobs.
fleets:
  ci:
    type: mac2.metal
    image: resolve:ssm:/images/macos/ci
    network: {vpc: vpc-0123456789abcdef0}
    min: 2
    hosts: {autoAllocate: true} # Each host is billed for at least 24 hours.
    agent: github
