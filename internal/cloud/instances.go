package cloud

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/fleet"
)

// Instances reads instances by id. One that EC2 does not list is left out.
func (a *Account) Instances(ctx context.Context, ids ...fleet.InstanceID) (map[fleet.InstanceID]fleet.Instance, error) {
	return byID(ctx, "instance-id", ids, a.instancesWhere, func(i fleet.Instance) fleet.InstanceID { return i.ID })
}

// InstancesTagged lists the instances that have a tag, with one of the values if any are given.
func (a *Account) InstancesTagged(ctx context.Context, key string, values ...string) ([]fleet.Instance, error) {
	if len(values) == 0 {
		return a.instancesWhere(ctx, where("tag-key", key))
	}
	return a.instancesWhere(ctx, where("tag:"+key, each(values, literal.Replace)...))
}

// InstancesWithAnyOf lists the instances that have a tag with one of some keys.
func (a *Account) InstancesWithAnyOf(ctx context.Context, keys []string) ([]fleet.Instance, error) {
	return a.instancesWhere(ctx, where("tag-key", each(keys, literal.Replace)...))
}

// MembersWithAnyOf reads those of a group's instances that have a tag with one of some keys.
func (a *Account) MembersWithAnyOf(ctx context.Context, group string, keys ...string) (map[fleet.InstanceID]fleet.Instance, error) {
	instances, err := a.instancesWhere(ctx, append(where("tag:"+fleet.TagGroup, literal.Replace(group)), where("tag-key", keys...)...))
	byID := map[fleet.InstanceID]fleet.Instance{}
	for _, instance := range instances {
		byID[instance.ID] = instance
	}
	return byID, err
}

// Macs lists the Mac instances that have not been terminated.
func (a *Account) Macs(ctx context.Context) ([]fleet.Instance, error) {
	macs, err := a.instancesWhere(ctx, where("instance-type", "mac*"))
	return slices.DeleteFunc(macs, func(i fleet.Instance) bool { return i.State == fleet.Terminated }), err
}

// literal keeps a filter from reading people's text as wildcards.
var literal = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`)

// InstancesIn lists the instances in some states.
func (a *Account) InstancesIn(ctx context.Context, states ...fleet.InstanceState) ([]fleet.Instance, error) {
	return a.instancesWhere(ctx, where("instance-state-name", fleet.Strings(states)...))
}

// InstancesRunning lists the running instances that were launched from an image.
func (a *Account) InstancesRunning(ctx context.Context, image fleet.ImageID) ([]fleet.Instance, error) {
	return a.instancesWhere(ctx, slices.Concat(where("image-id", string(image)), where("instance-state-name", string(fleet.Running))))
}

func (a *Account) instancesWhere(ctx context.Context, filters []types.Filter) ([]fleet.Instance, error) {
	var instances []fleet.Instance
	input := &ec2.DescribeInstancesInput{Filters: filters, MaxResults: aws.Int32(1000)}
	err := eachPage(ctx, ec2.NewDescribeInstancesPaginator(a.ec2, input), func(page *ec2.DescribeInstancesOutput) {
		for _, reservation := range page.Reservations {
			instances = append(instances, each(reservation.Instances, instanceFrom)...)
		}
	})
	slices.SortFunc(instances, func(a, b fleet.Instance) int { return cmp.Compare(a.ID, b.ID) })
	return instances, err
}

func instanceFrom(i types.Instance) fleet.Instance {
	p := orZero(i.Placement)
	instance := fleet.Instance{
		ID:           fleet.InstanceID(aws.ToString(i.InstanceId)),
		State:        fleet.InstanceState(orZero(i.State).Name),
		StateReason:  aws.ToString(orZero(i.StateReason).Code),
		Launched:     aws.ToTime(i.LaunchTime).UTC(),
		Type:         string(i.InstanceType),
		Architecture: string(i.Architecture),
		Spot:         i.InstanceLifecycle == types.InstanceLifecycleTypeSpot,
		Billing:      billingFrom(i.UsageOperation, i.VirtualizationType, i.ProductCodes),
		VPC:          aws.ToString(i.VpcId),
		Tags:         tagsFrom(i.Tags),
		Settings:     settingsFrom(i),
		Interfaces:   each(i.NetworkInterfaces, interfaceFrom),
		Placement: fleet.Placement{
			Zone: aws.ToString(p.AvailabilityZone), Tenancy: string(p.Tenancy), Host: fleet.HostID(aws.ToString(p.HostId)),
			Affinity: aws.ToString(p.Affinity), ResourceGroup: aws.ToString(p.HostResourceGroupArn),
			Group: aws.ToString(p.GroupName), Partition: aws.ToInt32(p.PartitionNumber),
		},
	}
	for _, mapping := range i.BlockDeviceMappings {
		if mapping.Ebs == nil {
			continue
		}
		attachment := fleet.Attachment{
			Volume: fleet.VolumeID(aws.ToString(mapping.Ebs.VolumeId)), Device: aws.ToString(mapping.DeviceName),
			DeleteOnTermination: aws.ToBool(mapping.Ebs.DeleteOnTermination),
		}
		if attachment.Device == aws.ToString(i.RootDeviceName) {
			instance.Root = attachment
		} else {
			instance.Data = append(instance.Data, attachment)
		}
	}
	slices.SortFunc(instance.Data, func(a, b fleet.Attachment) int { return cmp.Compare(a.Device, b.Device) })
	slices.SortFunc(instance.Interfaces, func(a, b fleet.Interface) int { return cmp.Compare(a.Index, b.Index) })
	instance.Image = fleet.TrueImage(fleet.ImageID(aws.ToString(i.ImageId)), instance.Root.Volume, instance.Tags)
	return instance
}

func interfaceFrom(n types.InstanceNetworkInterface) fleet.Interface {
	at, address := orZero(n.Attachment), orZero(n.Association)
	nic := fleet.Interface{
		ID: fleet.InterfaceID(aws.ToString(n.NetworkInterfaceId)), Subnet: aws.ToString(n.SubnetId), PrivateIP: aws.ToString(n.PrivateIpAddress),
		IPv6Count: int32(len(n.Ipv6Addresses)), NoSourceDestCheck: n.SourceDestCheck != nil && !*n.SourceDestCheck,
		Attachment: aws.ToString(at.AttachmentId), Index: aws.ToInt32(at.DeviceIndex), Card: aws.ToInt32(at.NetworkCardIndex),
		DeleteOnTermination: aws.ToBool(at.DeleteOnTermination),
		SecurityGroups:      each(n.Groups, func(g types.GroupIdentifier) string { return aws.ToString(g.GroupId) }),
	}
	if aws.ToString(address.IpOwnerId) == "amazon" {
		nic.PublicIP = aws.ToString(address.PublicIp)
	} else {
		nic.ElasticIP = aws.ToString(address.PublicIp)
	}
	slices.Sort(nic.SecurityGroups)
	return nic
}

func billingFrom(usage *string, virtualization types.VirtualizationType, codes []types.ProductCode) fleet.Billing {
	products := each(codes, func(c types.ProductCode) string { return aws.ToString(c.ProductCodeId) })
	slices.Sort(products)
	return fleet.Billing{Usage: aws.ToString(usage), Virtualization: string(virtualization), ProductCodes: products}
}

func settingsFrom(i types.Instance) fleet.Settings {
	monitoring, m, d := orZero(i.Monitoring).State, orZero(i.MetadataOptions), orZero(i.PrivateDnsNameOptions)
	return fleet.Settings{
		Key:          aws.ToString(i.KeyName),
		EBSOptimized: aws.ToBool(i.EbsOptimized),
		Monitoring:   monitoring == types.MonitoringStateEnabled || monitoring == types.MonitoringStatePending,
		Hibernation:  aws.ToBool(orZero(i.HibernationOptions).Configured),
		Enclave:      aws.ToBool(orZero(i.EnclaveOptions).Enabled),
		NoRecovery:   orZero(i.MaintenanceOptions).AutoRecovery == types.InstanceAutoRecoveryStateDisabled,
		Profile:      aws.ToString(orZero(i.IamInstanceProfile).Arn),
		Licences:     each(i.Licenses, func(l types.LicenseConfiguration) string { return aws.ToString(l.LicenseConfigurationArn) }),
		Cores:        aws.ToInt32(orZero(i.CpuOptions).CoreCount),
		Threads:      aws.ToInt32(orZero(i.CpuOptions).ThreadsPerCore),
		Metadata: fleet.MetadataOptions{
			Endpoint: string(m.HttpEndpoint), Tokens: string(m.HttpTokens), IPv6: string(m.HttpProtocolIpv6),
			Tags: string(m.InstanceMetadataTags), HopLimit: aws.ToInt32(m.HttpPutResponseHopLimit),
		},
		Hostname: fleet.HostnameOptions{
			Type: string(d.HostnameType), A: aws.ToBool(d.EnableResourceNameDnsARecord), AAAA: aws.ToBool(d.EnableResourceNameDnsAAAARecord),
		},
	}
}

// States reads the state of each instance that is listed.
func (a *Account) States(ctx context.Context, ids []fleet.InstanceID) (map[fleet.InstanceID]fleet.InstanceState, error) {
	instances, err := a.Instances(ctx, ids...)
	states := map[fleet.InstanceID]fleet.InstanceState{}
	for id, instance := range instances {
		states[id] = instance.State
	}
	return states, err
}
