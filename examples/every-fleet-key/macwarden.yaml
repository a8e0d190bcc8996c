# yaml-language-server: $schema=../../macwarden.schema.json
# What a fleet can say. docs/reference/settings.md explains each key.
fleets:
  macs:
    type: mac2-m2pro.metal
    image: ami-0123456789abcdef0
    network: &network
      vpc: vpc-0123456789abcdef0
      subnets: [subnet-0123456789abcdef0, subnet-0123456789abcdef1]
    min: 1
    max: 6
    maxLifetime: 14d
    healthCheckGrace: 45m
    protectFromScaleIn: true
    hosts: {autoAllocate: true, autoRelease: true, pool: ci}
    template: {name: macs, tags: {owner: mobile}}
    role: {policies: [CloudWatchAgentServerPolicy]}
    keyName: builders
    userDataFile: first-boot.sh
    blockDevices:
      - {type: gp3, iops: 10000, throughput: 400, initializationRate: 300}
      - device: /dev/sdf
        gib: 500
        kmsKeyArn: arn:aws:kms:us-east-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab
        deleteOnTermination: true
    metadata: {tags: true, hopLimit: 2}
    tags: &tags {team: mobile, reviewed: "", retired: null}
    resourceTags: {volume: *tags, network-interface: {team: mobile}}
    refresh:
      strategy: swap
      minHealthy: 75
      maxHealthy: 150
      canary: 1
      checkpoints: [50, 100]
      checkpointDelay: 30m
      bakeTime: 1h
      warmup: 5m
      alarms: [builds-failing, queue-too-long]
      noRollback: true
      hold: true
      tolerate: 1
      protected: refresh
      standby: ignore
    agent: buildkite
    documents: {ready: XcodeIsInstalled}
    dns: Z0123456789ABCDEFGHIJ:mac-{index}.ci.example.com
    elasticIps: 2
    hooks:
      save-logs: {on: terminate, heartbeat: 10m, default: continue, metadata: logs}
    scaling:
      simple:
        idle:
          adjustment: -1
          cooldown: 1h
          alarm: {namespace: Buildkite, name: ScheduledJobsCount, atMost: 0, minutes: 60}
      step:
        queue:
          aggregation: Maximum
          warmup: 20m
          steps: [{from: 0, to: 10, adjustment: 1}, {from: 10, adjustment: 3}]
          alarm: {namespace: Buildkite, name: ScheduledJobsCount, dimensions: {Queue: macos}, statistic: Maximum, atLeast: 5}
      schedules:
        monday: {cron: "0 6 * * 1", timeZone: Europe/Berlin, min: 3}

  spot:
    type: c7g.large
    image: resolve:ssm:/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-arm64
    network: {<<: *network, publicIp: false}
    desired: 2
    maxLifetime: 7d
    spot: {maxPrice: "0.05"}
    resourceTags: {spot-instances-request: {team: web}}
    targetGroups: ["arn:aws:elasticloadbalancing:us-east-1:111122223333:targetgroup/web/0123456789abcdef"]
    scaling:
      targetTracking:
        cpu: {predefined: ASGAverageCPUUtilization, target: 60, warmup: 2m}
        backlog: {metric: {namespace: Web, name: BacklogPerInstance}, target: 100, disableScaleIn: true}

  mixed:
    type: m7i.large
    image: ami-0123456789abcdef1
    network: {<<: *network, securityGroups: [sg-0123456789abcdef0]}
    role: {arn: "arn:aws:iam::111122223333:role/batch", instanceProfile: "arn:aws:iam::111122223333:instance-profile/batch"}
    mixedInstances:
      instancesDistribution: {onDemandPercentageAboveBaseCapacity: 25, spotAllocationStrategy: price-capacity-optimized}
      overrides:
        - instanceRequirements: {vCpuCount: {min: 2, max: 8}, memoryMiB: {min: 4096}}

  adopted:
    type: mac2.metal
    network: *network
    template: {id: lt-0123456789abcdef0, version: 7}
    role: {arn: "arn:aws:iam::111122223333:role/ci-mac"}
    hosts: {resourceGroup: "arn:aws:resource-groups:us-east-1:111122223333:group/ci-macs"}

  inherited:
    group: ci-macs-2024
    template: {id: lt-0123456789abcdef1}
    role: {arn: "arn:aws:iam::111122223333:role/ci-mac"}
    hosts: {resourceGroup: "arn:aws:resource-groups:us-east-1:111122223333:group/ci-macs"}
    agent: buildkite
    refresh: {minHealthy: 80}
    scaling:
      schedules:
        weekend: {cron: "0 20 * * 5", min: 0}

  someday:
    enabled: false
    type: mac-m4.metal
    image: ami-0123456789abcdef0
    network: *network
