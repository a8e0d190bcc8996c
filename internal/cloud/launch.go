package cloud

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
)

func (a *Account) runInstance(ctx context.Context, action action.RunInstance, dry *bool) (string, error) {
	spec, build, place := action.Spec, action.Build, action.Placement
	input := &ec2.RunInstancesInput{
		DryRun: dry, ClientToken: text(action.Token), MinCount: aws.Int32(1), MaxCount: aws.Int32(1),
		ImageId: text(build.Image), InstanceType: types.InstanceType(build.Type),
		UserData: text(base64.StdEncoding.EncodeToString(build.UserData)),
		Placement: &types.Placement{
			AvailabilityZone: text(place.Zone), Tenancy: types.Tenancy(place.Tenancy), HostId: text(place.Host), Affinity: text(place.Affinity),
			HostResourceGroupArn: text(place.ResourceGroup), GroupName: text(place.Group), PartitionNumber: optional(place.Partition),
		},
		BlockDeviceMappings:               mappings(spec, build, action.InitRate),
		TagSpecifications:                 slices.Concat(tagging(types.ResourceTypeInstance, action.Tags), tagging(types.ResourceTypeVolume, spec.RootVolume.Tags.Users())),
		InstanceInitiatedShutdownBehavior: types.ShutdownBehavior(spec.Shutdown),
		DisableApiTermination:             optional(spec.NoTermination),
		DisableApiStop:                    optional(spec.NoStop),
	}
	for _, nic := range action.Interfaces {
		input.NetworkInterfaces = append(input.NetworkInterfaces, interfaceRequest(nic, len(action.Interfaces) == 1, action.Private))
	}
	// EC2 refuses tags for a kind of resource that the launch does not make.
	if slices.ContainsFunc(action.Interfaces, func(nic fleet.Interface) bool { return nic.ID == "" }) {
		input.TagSpecifications = append(input.TagSpecifications, tagging(types.ResourceTypeNetworkInterface, build.InterfaceTags)...)
	}
	inherit(input, spec, build.Type)
	out, err := a.ec2.RunInstances(ctx, input)
	if refusal, refused := AsRefusal(err); refused && refusal.NetworkInUse() && action.Token != "" {
		// EC2 may check the request before its token, and so refuse the repeat of a launch that it has made.
		launched, readErr := a.instancesWhere(ctx, where("client-token", action.Token))
		if len(launched) > 0 {
			return string(launched[0].ID), nil
		}
		if _, denied := AsRefusal(readErr); readErr != nil && !denied {
			return "", readErr
		}
	}
	if err != nil {
		return "", err
	}
	if len(out.Instances) == 0 {
		return "", errors.New("RunInstances named no instance in its reply")
	}
	return aws.ToString(out.Instances[0].InstanceId), nil
}

func mappings(spec fleet.Spec, build fleet.Build, rate fleet.InitRate) []types.BlockDeviceMapping {
	root := fleet.Disk{Device: build.RootDevice, Volume: spec.RootVolume, Kept: !spec.Root.DeleteOnTermination}
	root.Volume.GiB = build.RootGiB
	if root.Volume.Type != "" {
		root.Volume.IOPS, root.Volume.Throughput = root.Volume.Provisioned()
	}
	mappings := each(append([]fleet.Disk{root}, build.Disks...), mappingOf)
	mappings[0].Ebs.VolumeInitializationRate = optional(int32(rate))
	for _, device := range build.Suppress {
		mappings = append(mappings, types.BlockDeviceMapping{DeviceName: text(device), NoDevice: aws.String("")})
	}
	return mappings
}

func mappingOf(disk fleet.Disk) types.BlockDeviceMapping {
	volume := disk.Volume
	return types.BlockDeviceMapping{DeviceName: text(disk.Device), Ebs: &types.EbsBlockDevice{
		SnapshotId: text(disk.Snapshot), VolumeSize: optional(volume.GiB), VolumeType: types.VolumeType(volume.Type), Iops: optional(volume.IOPS), Throughput: optional(volume.Throughput),
		// Asking for no encryption is refused if the image's snapshot has it.
		Encrypted: optional(volume.Encrypted), KmsKeyId: text(volume.Key), DeleteOnTermination: aws.Bool(!disk.Kept),
	}}
}

func interfaceRequest(nic fleet.Interface, alone, private bool) types.InstanceNetworkInterfaceSpecification {
	request := types.InstanceNetworkInterfaceSpecification{DeviceIndex: aws.Int32(nic.Index), NetworkCardIndex: optional(nic.Card)}
	if nic.ID != "" {
		request.NetworkInterfaceId = text(nic.ID)
		return request
	}
	request.SubnetId, request.Groups, request.PrivateIpAddress = text(nic.Subnet), nic.SecurityGroups, text(nic.PrivateIP)
	request.Ipv6AddressCount, request.DeleteOnTermination = optional(nic.IPv6Count), aws.Bool(true)
	// EC2 assigns a public address only to an instance with one interface, and
	// unless told, as the subnet says (I14). That is left so for the successor of
	// one with an Elastic IP, which may need a way out before it is given that.
	if alone && (private || nic.PublicIP != "" || nic.WantsPublicIP) {
		request.AssociatePublicIpAddress = aws.Bool(!private)
	}
	return request
}

// inherit copies the settings that a successor keeps. Those that belong to an
// instance type are left to the new type's defaults when that changes.
func inherit(input *ec2.RunInstancesInput, spec fleet.Spec, instanceType string) {
	settings := spec.Settings
	input.KeyName = text(settings.Key)
	if strings.HasPrefix(settings.Profile, "arn:") {
		input.IamInstanceProfile = &types.IamInstanceProfileSpecification{Arn: text(settings.Profile)}
	} else if settings.Profile != "" {
		input.IamInstanceProfile = &types.IamInstanceProfileSpecification{Name: text(settings.Profile)}
	}
	for _, licence := range settings.Licences {
		input.LicenseSpecifications = append(input.LicenseSpecifications, types.LicenseConfigurationRequest{LicenseConfigurationArn: text(licence)})
	}
	if m := settings.Metadata; m != (fleet.MetadataOptions{}) {
		input.MetadataOptions = &types.InstanceMetadataOptionsRequest{
			HttpEndpoint: types.InstanceMetadataEndpointState(m.Endpoint), HttpTokens: types.HttpTokensState(m.Tokens),
			HttpProtocolIpv6: types.InstanceMetadataProtocolState(m.IPv6), InstanceMetadataTags: types.InstanceMetadataTagsState(m.Tags),
			HttpPutResponseHopLimit: optional(m.HopLimit),
		}
	}
	if h := settings.Hostname; h != (fleet.HostnameOptions{}) {
		input.PrivateDnsNameOptions = &types.PrivateDnsNameOptionsRequest{
			HostnameType: types.HostnameType(h.Type), EnableResourceNameDnsARecord: aws.Bool(h.A), EnableResourceNameDnsAAAARecord: aws.Bool(h.AAAA),
		}
	}
	if settings.Monitoring {
		input.Monitoring = &types.RunInstancesMonitoringEnabled{Enabled: aws.Bool(true)}
	}
	if settings.Hibernation {
		input.HibernationOptions = &types.HibernationOptionsRequest{Configured: aws.Bool(true)}
	}
	if settings.Enclave {
		input.EnclaveOptions = &types.EnclaveOptionsRequest{Enabled: aws.Bool(true)}
	}
	if settings.NoRecovery {
		input.MaintenanceOptions = &types.InstanceMaintenanceOptionsRequest{AutoRecovery: types.InstanceAutoRecoveryStateDisabled}
	}
	if spec.Credits != "" && burstable.MatchString(instanceType) {
		input.CreditSpecification = &types.CreditSpecificationRequest{CpuCredits: text(spec.Credits)}
	}
	if instanceType != spec.Type {
		return
	}
	input.EbsOptimized = optional(settings.EBSOptimized)
	if spec.CustomCPU {
		input.CpuOptions = &types.CpuOptionsRequest{CoreCount: optional(settings.Cores), ThreadsPerCore: optional(settings.Threads)}
	}
}

func (a *Account) replaceRoot(ctx context.Context, action action.ReplaceRoot, dry *bool) (string, error) {
	out, err := a.ec2.CreateReplaceRootVolumeTask(ctx, &ec2.CreateReplaceRootVolumeTaskInput{
		DryRun: dry, ClientToken: text(action.Token), InstanceId: text(action.Instance),
		ImageId: text(action.Image), VolumeId: text(action.Volume), DeleteReplacedRootVolume: aws.Bool(action.DeleteOld),
		VolumeInitializationRate: optional(int64(action.InitRate)),
	})
	if err != nil {
		return "", err
	}
	if out.ReplaceRootVolumeTask == nil {
		return "", errors.New("CreateReplaceRootVolumeTask named no task in its reply")
	}
	return aws.ToString(out.ReplaceRootVolumeTask.ReplaceRootVolumeTaskId), nil
}
