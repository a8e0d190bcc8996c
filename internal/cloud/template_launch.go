package cloud

import (
	"context"
	"encoding/base64"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/fleet"
)

// TemplateLaunch reads all that a template version launches. Its Version has no Number if there is none.
func (a *Account) TemplateLaunch(ctx context.Context, ref fleet.TemplateRef) (launch fleet.TemplateLaunch, err error) {
	v, err := a.findVersion(ctx, ref)
	if v.LaunchTemplateData == nil {
		return launch, err
	}
	if launch.Version, err = versionFrom(ref.ID, v); err != nil {
		return launch, err
	}
	data, spec := *v.LaunchTemplateData, &launch.Spec
	if spec.UserData, err = base64.StdEncoding.DecodeString(aws.ToString(data.UserData)); err != nil {
		return launch, fleet.Errorf(fleet.InvalidInput, "The user data in version %d of %s is not base64.", launch.Version.Number, ref.ID)
	}
	place := orZero(data.Placement)
	spec.Placement, spec.Settings = launch.Version.Placement, templateSettings(data, launch.Version)
	spec.Placement.Zone, spec.Placement.Affinity = aws.ToString(place.AvailabilityZone), aws.ToString(place.Affinity)
	spec.Shutdown, spec.NoTermination, spec.NoStop = string(data.InstanceInitiatedShutdownBehavior), aws.ToBool(data.DisableApiTermination), aws.ToBool(data.DisableApiStop)
	for _, tags := range data.TagSpecifications {
		switch tags.ResourceType {
		case types.ResourceTypeInstance:
			spec.Tags = tagsFrom(tags.Tags)
		case types.ResourceTypeVolume:
			spec.RootVolume.Tags = tagsFrom(tags.Tags)
		case types.ResourceTypeNetworkInterface:
			launch.InterfaceTags = tagsFrom(tags.Tags)
		}
	}
	for _, mapping := range data.BlockDeviceMappings {
		if mapping.NoDevice != nil {
			launch.Suppress = append(launch.Suppress, aws.ToString(mapping.DeviceName))
		} else if mapping.Ebs != nil {
			launch.Disks = append(launch.Disks, diskFrom(mapping))
		}
	}
	launch.Unsupported = unsupportedIn(data)
	return launch, a.readInterfaces(ctx, data, &launch)
}

func templateSettings(data types.ResponseLaunchTemplateData, version fleet.TemplateVersion) fleet.Settings {
	m, d := orZero(data.MetadataOptions), orZero(data.PrivateDnsNameOptions)
	return fleet.Settings{
		Key: aws.ToString(data.KeyName), Profile: version.Profile, Licences: version.Licences,
		EBSOptimized: aws.ToBool(data.EbsOptimized), Monitoring: aws.ToBool(orZero(data.Monitoring).Enabled),
		NoRecovery: orZero(data.MaintenanceOptions).AutoRecovery == types.LaunchTemplateAutoRecoveryStateDisabled,
		Metadata: fleet.MetadataOptions{
			Endpoint: string(m.HttpEndpoint), Tokens: string(m.HttpTokens), IPv6: string(m.HttpProtocolIpv6),
			Tags: string(m.InstanceMetadataTags), HopLimit: aws.ToInt32(m.HttpPutResponseHopLimit),
		},
		Hostname: fleet.HostnameOptions{Type: string(d.HostnameType), A: aws.ToBool(d.EnableResourceNameDnsARecord), AAAA: aws.ToBool(d.EnableResourceNameDnsAAAARecord)},
	}
}

func diskFrom(mapping types.LaunchTemplateBlockDeviceMapping) fleet.Disk {
	ebs := mapping.Ebs
	return fleet.Disk{
		Device: aws.ToString(mapping.DeviceName), Snapshot: aws.ToString(ebs.SnapshotId), Kept: ebs.DeleteOnTermination != nil && !*ebs.DeleteOnTermination,
		Volume: fleet.Volume{
			GiB: aws.ToInt32(ebs.VolumeSize), Type: string(ebs.VolumeType), IOPS: aws.ToInt32(ebs.Iops), Throughput: aws.ToInt32(ebs.Throughput),
			Encrypted: aws.ToBool(ebs.Encrypted), Key: aws.ToString(ebs.KmsKeyId),
		},
	}
}

// readInterfaces also finds the subnet of an interface that exists already.
func (a *Account) readInterfaces(ctx context.Context, data types.ResponseLaunchTemplateData, launch *fleet.TemplateLaunch) error {
	given := data.NetworkInterfaces
	if len(given) == 0 {
		given = append(given, types.LaunchTemplateInstanceNetworkInterfaceSpecification{Groups: data.SecurityGroupIds})
	}
	for _, n := range given {
		nic := fleet.Interface{
			ID: fleet.InterfaceID(aws.ToString(n.NetworkInterfaceId)), Index: aws.ToInt32(n.DeviceIndex), Card: aws.ToInt32(n.NetworkCardIndex),
			Subnet: aws.ToString(n.SubnetId), SecurityGroups: slices.Sorted(slices.Values(n.Groups)), PrivateIP: aws.ToString(n.PrivateIpAddress),
			IPv6Count: aws.ToInt32(n.Ipv6AddressCount), WantsPublicIP: aws.ToBool(n.AssociatePublicIpAddress),
		}
		launch.Private = launch.Private || n.AssociatePublicIpAddress != nil && !nic.WantsPublicIP
		if nic.ID != "" {
			out, err := a.ec2.DescribeNetworkInterfaces(ctx, &ec2.DescribeNetworkInterfacesInput{Filters: where("network-interface-id", string(nic.ID))})
			if err != nil {
				return err
			}
			for _, found := range out.NetworkInterfaces {
				nic.Subnet = aws.ToString(found.SubnetId)
			}
		}
		launch.Spec.Interfaces = append(launch.Spec.Interfaces, nic)
	}
	return nil
}

// unsupportedIn names the settings that TemplateLaunch does not carry. Most are not for Macs.
func unsupportedIn(data types.ResponseLaunchTemplateData) []string {
	place := orZero(data.Placement)
	anyInterface := func(has func(n types.LaunchTemplateInstanceNetworkInterfaceSpecification) bool) bool {
		return slices.ContainsFunc(data.NetworkInterfaces, has)
	}
	isSet := map[string]bool{
		"a capacity reservation":                    orZero(data.CapacityReservationSpecification).CapacityReservationTarget != nil,
		"CPU options":                               data.CpuOptions != nil || data.CreditSpecification != nil,
		"hibernation or enclaves":                   aws.ToBool(orZero(data.HibernationOptions).Configured) || aws.ToBool(orZero(data.EnclaveOptions).Enabled),
		"market options":                            data.InstanceMarketOptions != nil,
		"instance requirements":                     data.InstanceRequirements != nil,
		"a kernel or RAM disk":                      aws.ToString(data.KernelId)+aws.ToString(data.RamDiskId) != "",
		"a placement group":                         aws.ToString(place.GroupName)+aws.ToString(place.GroupId) != "",
		"a zone by its id":                          aws.ToString(place.AvailabilityZoneId) != "",
		"security groups by name":                   len(data.SecurityGroups) > 0,
		"security groups beside network interfaces": len(data.SecurityGroupIds) > 0 && len(data.NetworkInterfaces) > 0,
		"a volume initialization rate": slices.ContainsFunc(data.BlockDeviceMappings, func(m types.LaunchTemplateBlockDeviceMapping) bool {
			return aws.ToInt32(orZero(m.Ebs).VolumeInitializationRate) > 0
		}),
		"secondary addresses or prefixes": anyInterface(func(n types.LaunchTemplateInstanceNetworkInterfaceSpecification) bool {
			return len(n.PrivateIpAddresses)+len(n.Ipv6Addresses)+len(n.Ipv4Prefixes)+len(n.Ipv6Prefixes) > 0 || aws.ToBool(n.PrimaryIpv6) ||
				aws.ToInt32(n.SecondaryPrivateIpAddressCount)+aws.ToInt32(n.Ipv4PrefixCount)+aws.ToInt32(n.Ipv6PrefixCount) > 0
		}),
		"special network interfaces": len(data.SecondaryInterfaces) > 0 || data.NetworkPerformanceOptions != nil || anyInterface(func(n types.LaunchTemplateInstanceNetworkInterfaceSpecification) bool {
			return !slices.Contains([]string{"", "interface"}, aws.ToString(n.InterfaceType)) || aws.ToBool(n.AssociateCarrierIpAddress) || n.ConnectionTrackingSpecification != nil || n.EnaSrdSpecification != nil
		}),
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(isSet)), func(setting string) bool { return !isSet[setting] })
}
