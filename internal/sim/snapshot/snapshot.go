// Package snapshot collects what AWS's describe calls say about part of an
// account: from the account itself, or from files that the AWS CLI saved. It
// changes nothing, and keeps no user data.
package snapshot

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	rgtypes "github.com/aws/aws-sdk-go-v2/service/resourcegroups/types"
)

// A Subject says what a snapshot is for.
type Subject struct {
	// Instance or Group is what is to be changed. A group's member stands for its group.
	Instance, Group string
	// Tags pick the standalone Macs that are to be changed, in place of either.
	Tags map[string]string
	// Image, Type and TemplateVersion are what it is to be changed to, if anything.
	Image, Type, TemplateVersion string
	// Shown are the instances whose state and checks are wanted, when nothing is to be changed.
	Shown []string
}

// changes reports whether anything is to be changed.
func (s Subject) changes() bool { return s.Instance != "" || s.Group != "" || len(s.Tags) > 0 }

// picks reports whether an instance is one of the standalone Macs with the tags.
func (s Subject) picks(instance types.Instance) bool {
	for key, value := range s.Tags {
		if !slices.ContainsFunc(instance.Tags, func(tag types.Tag) bool { return aws.ToString(tag.Key) == key && aws.ToString(tag.Value) == value }) {
			return false
		}
	}
	running := instance.State != nil && instance.State.Name == types.InstanceStateNameRunning
	return len(s.Tags) > 0 && running && Tag(instance.Tags, groupTag) == "" && strings.HasPrefix(string(instance.InstanceType), "mac")
}

// A Snapshot is every host, and what else its subject depends on.
type Snapshot struct {
	Hosts    []types.Host
	MacHosts []types.MacHost
	// Instances are those to be changed. Bystanders are any others.
	Instances, Bystanders []types.Instance
	Statuses              []types.InstanceStatus
	Volumes               []types.Volume
	Images                []types.Image
	// Offerings are by zone. They are nil if they were not read.
	Offerings []types.InstanceTypeOffering
	// Types are those of the instances, as far as they could be read.
	Types []types.InstanceTypeInfo
	// EncryptsByDefault is read only for a single instance whose root is not encrypted.
	EncryptsByDefault bool
	Parameters        map[string]string
	// NoTermination and NoStop are the protections of a single instance.
	NoTermination, NoStop bool

	// Group is nil unless a group is to be changed.
	Group *astypes.AutoScalingGroup
	Hooks []astypes.LifecycleHook
	// Versions have a digest in place of their user data.
	Versions       []types.LaunchTemplateVersion
	ResourceGroups []ResourceGroup

	// Gaps are the saved files that would make a plan more exact.
	Gaps []Gap
}

// A ResourceGroup is a host resource group.
type ResourceGroup struct {
	ARN           string
	Configuration []rgtypes.GroupConfigurationItem
	Hosts         []string
}

// A Gap is something that the saved files do not say.
type Gap struct {
	// Assumed is what is taken to be so.
	Assumed string
	// Commands save the files that would tell.
	Commands []string
}

// Name is the last part of the resource group's ARN.
func (g ResourceGroup) Name() string { return g.ARN[strings.LastIndex(g.ARN, "/")+1:] }

// Zones lists the zones that anything is in. A Region's own come before its Local Zones.
func (s *Snapshot) Zones() []string {
	var zones []string
	for _, host := range s.Hosts {
		zones = append(zones, aws.ToString(host.AvailabilityZone))
	}
	for _, instance := range slices.Concat(s.Instances, s.Bystanders) {
		zones = append(zones, aws.ToString(Placement(instance).AvailabilityZone))
	}
	for _, offering := range s.Offerings {
		zones = append(zones, aws.ToString(offering.Location))
	}
	if s.Group != nil {
		zones = append(zones, s.Group.AvailabilityZones...)
	}
	slices.SortFunc(zones, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	return slices.DeleteFunc(slices.Compact(zones), func(zone string) bool { return zone == "" })
}

// Placement is where an instance is; it is empty if that is not said.
func Placement(instance types.Instance) types.Placement {
	return *cmp.Or(instance.Placement, &types.Placement{})
}

// RootVolume is the id of an instance's root volume, if it has one.
func RootVolume(instance types.Instance) string {
	for _, mapping := range instance.BlockDeviceMappings {
		if mapping.Ebs != nil && aws.ToString(mapping.DeviceName) == aws.ToString(instance.RootDeviceName) {
			return aws.ToString(mapping.Ebs.VolumeId)
		}
	}
	return ""
}

// Tag is the value of an EC2 tag.
func Tag(tags []types.Tag, key string) string {
	for _, tag := range tags {
		if aws.ToString(tag.Key) == key {
			return aws.ToString(tag.Value)
		}
	}
	return ""
}

// Template is the launch template that a group uses, directly or through a policy.
func Template(group *astypes.AutoScalingGroup) *astypes.LaunchTemplateSpecification {
	if policy := group.MixedInstancesPolicy; policy != nil && policy.LaunchTemplate != nil {
		return policy.LaunchTemplate.LaunchTemplateSpecification
	}
	return group.LaunchTemplate
}

// concealUserData leaves only what tells whether two versions have the same.
func concealUserData(versions []types.LaunchTemplateVersion) {
	for _, version := range versions {
		if data := version.LaunchTemplateData; data != nil && data.UserData != nil {
			digest := sha256.Sum256([]byte(*data.UserData))
			data.UserData = new(base64.StdEncoding.EncodeToString(digest[:]))
		}
	}
}

// RootEncrypted reports whether the snapshot of an image's root is encrypted.
func RootEncrypted(image types.Image) bool {
	return slices.ContainsFunc(image.BlockDeviceMappings, func(m types.BlockDeviceMapping) bool {
		return m.Ebs != nil && aws.ToString(m.DeviceName) == aws.ToString(image.RootDeviceName) && aws.ToBool(m.Ebs.Encrypted)
	})
}
