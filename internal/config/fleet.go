package config

import (
	"github.com/macwarden/macwarden/internal/config/yamlfile"
	"github.com/macwarden/macwarden/internal/duration"
)

// Duration is a length of time, written like 90m or 7d.
type Duration = duration.Duration

// Tags are AWS tags. A nil value drops the tag; an empty one is kept.
type Tags map[string]*string

// A Fleet is an Auto Scaling group and all that it needs.
type Fleet struct {
	// Set to false to deploy the fleet's stack empty, which deletes the fleet.
	Enabled *bool `yaml:"enabled"`
	// The name of an existing Auto Scaling group to look after. It keeps its own type, image, network and size.
	Group string `yaml:"group"`
	// The instance type, such as mac2.metal or m7g.large.
	Type string `yaml:"type"`
	// An image's id, or resolve:ssm:NAME to follow a parameter.
	Image string `yaml:"image"`
	// Where the instances are.
	Network Network `yaml:"network"`

	// The least size. Default: 0.
	Min int `yaml:"min"`
	// The largest size. Default: the largest of min, desired and 1.
	Max *int `yaml:"max"`
	// The size. Without it, a deployment leaves the size as it finds it.
	Desired *int `yaml:"desired"`
	// The age at which an instance is replaced, from 1d to 365d. Macs are replaced by a refresh, and other types by Auto Scaling.
	MaxLifetime Duration `yaml:"maxLifetime"`
	// How long a new instance may fail health checks. Default: 40m for Macs, else 5m.
	HealthCheckGrace *Duration `yaml:"healthCheckGrace"`
	// Protect new instances from scale-in.
	ProtectFromScaleIn bool `yaml:"protectFromScaleIn"`

	// The Dedicated Hosts of a Mac fleet.
	Hosts Hosts `yaml:"hosts"`
	// The launch template's name and version, or an existing one.
	Template Template `yaml:"template"`
	// The instances' role, or an existing one.
	Role Role `yaml:"role"`
	// The name of an EC2 key pair.
	KeyName string `yaml:"keyName"`
	// A file of user data, relative to the configuration. It is stored in the stack's template, so keep secrets out of it.
	UserDataFile string `yaml:"userDataFile"`
	// Volumes, as changes to those of the image or beside them.
	BlockDevices []BlockDevice `yaml:"blockDevices"`
	// The instance metadata service.
	Metadata Metadata `yaml:"metadata"`
	// Tags for the group, its template and its instances. An empty value is kept, and null drops the tag. Default: a Name tag.
	Tags Tags `yaml:"tags"`
	// Tags by the type of resource that a launch creates: instance, volume, network-interface, spot-instances-request, or any that EC2 adds.
	// They are part of the launch template, so changing them starts a refresh.
	ResourceTags map[string]Tags `yaml:"resourceTags"`

	// How a change is rolled out.
	Refresh Refresh `yaml:"refresh"`
	// Use the stack's drain, undrain and ready documents for this CI agent.
	Agent string `yaml:"agent"`
	// Your own SSM documents, which override the agent's.
	Documents Documents `yaml:"documents"`
	// A name for each instance, as ZONE_ID:NAME with {index} or {instanceId} in the name.
	DNS string `yaml:"dns"`
	// How many Elastic IPs to create. Each instance takes a free one.
	ElasticIPs int `yaml:"elasticIps"`
	// The ARNs of target groups.
	TargetGroups []string `yaml:"targetGroups"`
	// Your own lifecycle hooks, by name.
	Hooks map[string]Hook `yaml:"hooks"`
	// Scaling policies and scheduled actions.
	Scaling Scaling `yaml:"scaling"`

	// The CDK's CfnLaunchTemplate.SpotOptionsProperty; {} is Spot with the defaults. Not for Macs.
	Spot *Passthrough `yaml:"spot"`
	// The CDK's CfnLaunchTemplate.InstanceRequirementsProperty. Not for Macs.
	InstanceRequirements *Passthrough `yaml:"instanceRequirements"`
	// The instancesDistribution and overrides of the CDK's mixed instances policy. Not for Macs.
	MixedInstances *Passthrough `yaml:"mixedInstances"`

	// Source is the file that it was read from, if any.
	Source *yamlfile.Document `yaml:"-"`
}

// A Passthrough is left undecoded for infra, which knows the CDK's types.
type Passthrough = yamlfile.Node

// Network is where a fleet's instances are.
type Network struct {
	// The VPC's id.
	VPC string `yaml:"vpc" jsonschema:"required"`
	// The subnets to choose from. Default: all of the VPC's. Those whose zone lacks the type are left out.
	Subnets []string `yaml:"subnets"`
	// Existing security groups. Default: a new one that lets nothing in.
	SecurityGroups []string `yaml:"securityGroups"`
	// Whether instances get a public address. Default: as the subnet says.
	PublicIP *bool `yaml:"publicIp"`
}

// Hosts is a Mac fleet's host resource group.
type Hosts struct {
	// The ARN of an existing host resource group.
	ResourceGroup string `yaml:"resourceGroup"`
	// Let a launch that finds no ready host allocate one, which is billed for at least 24 hours.
	AutoAllocate bool `yaml:"autoAllocate"`
	// Release hosts that are idle and 24 hours old.
	AutoRelease bool `yaml:"autoRelease"`
	// The ARNs of licence configurations. Default: none is needed.
	Licenses []string `yaml:"licenses"`
	// The pool that the fleet belongs to.
	Pool string `yaml:"pool"`
}

// Template is a fleet's launch template.
type Template struct {
	// The id of an existing launch template, which then decides all about the instances.
	ID string `yaml:"id"`
	// The new template's name. Changing it replaces the template.
	Name string `yaml:"name"`
	// The version that the group uses: a number, $Latest (the default) or $Default.
	Version string `yaml:"version"`
	// Tags for the template alone.
	Tags Tags `yaml:"tags"`
}

// Role is the role of a fleet's instances.
type Role struct {
	// The ARN of an existing role.
	ARN string `yaml:"arn"`
	// The ARN of an existing instance profile, which holds that role.
	InstanceProfile string `yaml:"instanceProfile"`
	// Managed policies for a new role: ARNs, or the names of AWS's own. It always has what the SSM agent needs.
	Policies []string `yaml:"policies"`
}

// A BlockDevice is a volume. What it leaves out is the image's.
type BlockDevice struct {
	// The device's name. Default: /dev/sda1, the root of a Mac; that of Amazon Linux is /dev/xvda.
	Device string `yaml:"device"`
	// The size in GiB. On a root that is larger than the image's, macOS must grow its APFS container.
	GiB *int `yaml:"gib"`
	// The volume type, such as gp3.
	Type string `yaml:"type"`
	// The IOPS of an io1, io2 or gp3 volume.
	IOPS *int `yaml:"iops"`
	// The throughput of a gp3 volume, in MiB/s.
	Throughput *int `yaml:"throughput"`
	// How fast the snapshot is loaded, in MiB/s.
	InitializationRate *int `yaml:"initializationRate"`
	// Whether it is encrypted.
	Encrypted *bool `yaml:"encrypted"`
	// The ARN of the key that encrypts it.
	KMSKeyARN string `yaml:"kmsKeyArn"`
	// The snapshot that it is made from.
	Snapshot string `yaml:"snapshot"`
	// Whether it goes with its instance.
	DeleteOnTermination *bool `yaml:"deleteOnTermination"`
}

// Metadata is the instance metadata service.
type Metadata struct {
	// Show the instance's tags there.
	Tags bool `yaml:"tags"`
	// Also answer IMDSv1. Default: IMDSv2 only.
	AllowV1 bool `yaml:"allowV1"`
	// How many network hops an answer may take, from 1 to 64.
	HopLimit *int `yaml:"hopLimit"`
}

// Refresh holds the preferences of a fleet's refreshes.
type Refresh struct {
	// Whether a change of template starts a refresh. Default: true, but false for an existing group.
	Auto *bool `yaml:"auto"`
	// How members are changed. Default: auto.
	Strategy string `yaml:"strategy" jsonschema_extras:"enum=auto,enum=swap,enum=surge,enum=replace"`
	// The percentage that stays in service. Default: 90.
	MinHealthy *int `yaml:"minHealthy"`
	// The percentage that the group may grow to. Default: 200.
	MaxHealthy *int `yaml:"maxHealthy"`
	// How many instances go first.
	Canary *int `yaml:"canary"`
	// Ascending percentages at which to pause.
	Checkpoints []int `yaml:"checkpoints"`
	// How long each pause is. Default: 1h.
	CheckpointDelay *Duration `yaml:"checkpointDelay"`
	// How long to watch the alarms at the end.
	BakeTime *Duration `yaml:"bakeTime"`
	// How long a healthy instance takes to count.
	Warmup *Duration `yaml:"warmup"`
	// The names of alarms that roll the refresh back.
	Alarms []string `yaml:"alarms"`
	// Leave a failed refresh as it is.
	NoRollback bool `yaml:"noRollback"`
	// Wait for "macwarden ops approve" after the canary and at each checkpoint.
	Hold bool `yaml:"hold"`
	// How many instances whose drain fails may be left as they are. Default: 0.
	Tolerate *int `yaml:"tolerate"`
	// What to do about instances that are protected from scale-in. Default: wait.
	Protected string `yaml:"protected" jsonschema_extras:"enum=wait,enum=ignore,enum=refresh"`
	// What to do about instances in Standby. Default: wait.
	Standby string `yaml:"standby" jsonschema_extras:"enum=wait,enum=ignore,enum=terminate"`
}

// Documents names SSM documents.
type Documents struct {
	// Runs before an instance is taken out of service.
	Drain string `yaml:"drain"`
	// Undoes a drain.
	Undrain string `yaml:"undrain"`
	// Must pass before an instance is in service.
	Ready string `yaml:"ready"`
}

// A Hook is a lifecycle hook that its owner completes.
type Hook struct {
	// When it fires.
	On string `yaml:"on" jsonschema:"required" jsonschema_extras:"enum=launch,enum=terminate"`
	// From 30s to 2h. Default: 1h.
	Heartbeat Duration `yaml:"heartbeat"`
	// What happens when it times out. Default: abandon.
	Default string `yaml:"default" jsonschema_extras:"enum=continue,enum=abandon"`
	// The ARN of a topic or queue to notify, besides EventBridge.
	TargetARN string `yaml:"targetArn"`
	// The ARN of the role that may notify it.
	RoleARN string `yaml:"roleArn"`
	// Text for each notification.
	Metadata string `yaml:"metadata"`
}
