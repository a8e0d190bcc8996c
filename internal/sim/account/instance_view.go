package account

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

var stateCodes = map[types.InstanceStateName]int32{
	types.InstanceStateNamePending: 0, types.InstanceStateNameRunning: 16, types.InstanceStateNameShuttingDown: 32,
	types.InstanceStateNameTerminated: 48, types.InstanceStateNameStopping: 64, types.InstanceStateNameStopped: 80,
}

func (i *instance) stateView() *types.InstanceState {
	return &types.InstanceState{Name: i.state, Code: new(stateCodes[i.state])}
}

func (i *instance) view() types.Instance {
	view := types.Instance{
		InstanceId: &i.id, InstanceType: types.InstanceType(i.instanceType), ImageId: &i.image.id, State: i.stateView(),
		Architecture: types.ArchitectureValues(i.image.given.Arch), ProductCodes: i.image.productCodes(),
		PlatformDetails: new("Linux/UNIX"), UsageOperation: i.image.usageOperation(), EnaSupport: new(true),
		VirtualizationType: types.VirtualizationTypeHvm, Hypervisor: types.HypervisorTypeXen, AmiLaunchIndex: new(int32(0)),
		RootDeviceName: new(rootDevice), RootDeviceType: types.DeviceTypeEbs, BlockDeviceMappings: i.mappingsView(),
		LaunchTime: new(i.started), Placement: i.placementView(), Tags: i.tags.list(),
	}
	i.showOptions(&view)
	for _, n := range i.interfaces {
		view.NetworkInterfaces = append(view.NetworkInterfaces, n.instanceView())
	}
	if len(i.interfaces) > 0 {
		primary := i.interfaces[0]
		view.SubnetId, view.VpcId, view.SecurityGroups = &primary.subnet.id, new(VPC), primary.groupsView()
		view.PrivateIpAddress, view.PrivateDnsName = &primary.privateIP, new(primary.privateName())
		view.PublicIpAddress, view.SourceDestCheck = optional(primary.publicAddress()), new(primary.sourceDestCheck)
	}
	if !i.active() {
		view.StateReason = &types.StateReason{Code: new("Client.UserInitiatedShutdown"), Message: new("Client.UserInitiatedShutdown: User initiated shutdown")}
	}
	return view
}

func (i *instance) placementView() *types.Placement {
	view := &types.Placement{
		AvailabilityZone: &i.zone.name, AvailabilityZoneId: &i.zone.id, Tenancy: i.placement.tenancy,
		GroupName: new(i.placement.placementGroup), Affinity: optional(i.placement.affinity),
	}
	if i.host != nil && i.state != types.InstanceStateNameTerminated {
		view.HostId = &i.host.id
	}
	if i.placement.group != nil {
		view.HostResourceGroupArn = &i.placement.group.arn
	}
	return view
}

func (i *instance) mappingsView() []types.InstanceBlockDeviceMapping {
	var mappings []types.InstanceBlockDeviceMapping
	for _, v := range i.volumes {
		mappings = append(mappings, types.InstanceBlockDeviceMapping{DeviceName: new(v.device), Ebs: &types.EbsInstanceBlockDevice{
			VolumeId: &v.id, Status: types.AttachmentStatus(v.attachment), AttachTime: new(v.attached), DeleteOnTermination: new(v.deleteOnTermination),
		}})
	}
	return mappings
}

// showOptions echoes the launch request, with EC2's defaults for what it left out.
func (i *instance) showOptions(view *types.Instance) {
	s := &i.settings
	view.ClientToken, view.KeyName, view.EbsOptimized = s.ClientToken, s.KeyName, new(aws.ToBool(s.EbsOptimized))
	if name := profileName(s.IamInstanceProfile); name != "" && i.state != types.InstanceStateNameTerminated {
		view.IamInstanceProfile = &types.IamInstanceProfile{Arn: new("arn:aws:iam::" + ID + ":instance-profile/" + name), Id: new("AIPASIMULATED")}
	}
	for _, license := range s.LicenseSpecifications {
		view.Licenses = append(view.Licenses, types.LicenseConfiguration{LicenseConfigurationArn: license.LicenseConfigurationArn})
	}
	view.Monitoring = &types.Monitoring{State: types.MonitoringStateDisabled}
	if aws.ToBool(orZero(s.Monitoring).Enabled) {
		view.Monitoring.State = types.MonitoringStateEnabled
	}
	metadata, dns, cpu := orZero(s.MetadataOptions), orZero(s.PrivateDnsNameOptions), orZero(s.CpuOptions)
	view.MetadataOptions = &types.InstanceMetadataOptionsResponse{
		State: types.InstanceMetadataOptionsStateApplied, HttpEndpoint: cmp.Or(metadata.HttpEndpoint, "enabled"),
		HttpTokens: cmp.Or(metadata.HttpTokens, "optional"), HttpProtocolIpv6: cmp.Or(metadata.HttpProtocolIpv6, "disabled"),
		HttpPutResponseHopLimit: new(valueOr(metadata.HttpPutResponseHopLimit, 1)), InstanceMetadataTags: cmp.Or(metadata.InstanceMetadataTags, "disabled"),
	}
	view.PrivateDnsNameOptions = &types.PrivateDnsNameOptionsResponse{
		HostnameType:                    cmp.Or(dns.HostnameType, types.HostnameTypeIpName),
		EnableResourceNameDnsARecord:    new(aws.ToBool(dns.EnableResourceNameDnsARecord)),
		EnableResourceNameDnsAAAARecord: new(aws.ToBool(dns.EnableResourceNameDnsAAAARecord)),
	}
	view.CpuOptions = &types.CpuOptions{CoreCount: new(valueOr(cpu.CoreCount, vCPUs(i.instanceType))), ThreadsPerCore: new(valueOr(cpu.ThreadsPerCore, 1))}
	view.MaintenanceOptions = &types.InstanceMaintenanceOptions{AutoRecovery: cmp.Or(orZero(s.MaintenanceOptions).AutoRecovery, "default")}
	view.HibernationOptions = &types.HibernationOptions{Configured: new(aws.ToBool(orZero(s.HibernationOptions).Configured))}
	view.EnclaveOptions = &types.EnclaveOptions{Enabled: new(aws.ToBool(orZero(s.EnclaveOptions).Enabled))}
	reservation := orZero(s.CapacityReservationSpecification)
	view.CapacityReservationSpecification = &types.CapacityReservationSpecificationResponse{
		CapacityReservationPreference: cmp.Or(reservation.CapacityReservationPreference, "open"),
	}
	if target := reservation.CapacityReservationTarget; target != nil {
		view.CapacityReservationSpecification.CapacityReservationTarget = &types.CapacityReservationTargetResponse{
			CapacityReservationId: target.CapacityReservationId, CapacityReservationResourceGroupArn: target.CapacityReservationResourceGroupArn,
		}
	}
}

// profileName is also the name of the profile's role.
func profileName(profile *types.IamInstanceProfileSpecification) string {
	arn := aws.ToString(orZero(profile).Arn)
	return cmp.Or(aws.ToString(orZero(profile).Name), arn[strings.LastIndex(arn, "/")+1:])
}

func (i *instance) statusView() types.InstanceStatus {
	summary := func(status types.SummaryStatus) *types.InstanceStatusSummary {
		result, applies := map[types.SummaryStatus]types.StatusType{
			types.SummaryStatusOk: types.StatusTypePassed, types.SummaryStatusImpaired: types.StatusTypeFailed,
			types.SummaryStatusInitializing: types.StatusTypeInitializing,
		}[status]
		if !applies || i.state != types.InstanceStateNameRunning {
			return &types.InstanceStatusSummary{Status: types.SummaryStatusNotApplicable}
		}
		return &types.InstanceStatusSummary{Status: status, Details: []types.InstanceStatusDetails{{Name: types.StatusNameReachability, Status: result}}}
	}
	system := i.check
	if system == types.SummaryStatusImpaired && (i.host == nil || !i.host.failed()) {
		system = types.SummaryStatusOk
	}
	return types.InstanceStatus{
		InstanceId: &i.id, InstanceState: i.stateView(), AvailabilityZone: &i.zone.name, AvailabilityZoneId: &i.zone.id,
		InstanceStatus: summary(i.check), SystemStatus: summary(system), Events: slices.Clone(i.notices),
	}
}

var instanceListing = listing[types.Instance]{
	kind: instanceKind, maxPage: 1000, idFilter: "instance-id",
	tags: func(i *types.Instance) []types.Tag { return i.Tags },
	fields: map[string]func(*types.Instance) []string{
		"instance-id":         func(i *types.Instance) []string { return text(i.InstanceId) },
		"instance-state-name": func(i *types.Instance) []string { return one(i.State.Name) },
		"instance-type":       func(i *types.Instance) []string { return one(i.InstanceType) },
		"client-token":        func(i *types.Instance) []string { return text(i.ClientToken) },
		"image-id":            func(i *types.Instance) []string { return text(i.ImageId) },
		"host-id":             func(i *types.Instance) []string { return text(i.Placement.HostId) },
		"tenancy":             func(i *types.Instance) []string { return one(i.Placement.Tenancy) },
		"availability-zone":   func(i *types.Instance) []string { return text(i.Placement.AvailabilityZone) },
	},
}

func reservationID(instanceID string) *string { return new("r" + strings.TrimPrefix(instanceID, "i")) }

func (a *Account) describeInstances(_ *wire.Call, in *ec2.DescribeInstancesInput) (*ec2.DescribeInstancesOutput, error) {
	found, next, err := describe(a, &a.views.instances, instanceListing, query{in.InstanceIds, in.Filters, in.MaxResults, in.NextToken})
	out := &ec2.DescribeInstancesOutput{Reservations: []types.Reservation{}, NextToken: next}
	for n, view := range found {
		out.Reservations = append(out.Reservations, types.Reservation{ReservationId: reservationID(*view.InstanceId), OwnerId: new(ID), Instances: found[n : n+1]})
	}
	return out, err
}

func (a *Account) describeInstanceStatus(_ *wire.Call, in *ec2.DescribeInstanceStatusInput) (*ec2.DescribeInstanceStatusOutput, error) {
	if len(in.InstanceIds) > 100 {
		return nil, invalidValue("%d instance ids were given; the maximum is 100.", len(in.InstanceIds))
	}
	found, next, err := describe(a, &a.views.statuses, listing[types.InstanceStatus]{
		kind: instanceKind, maxPage: 1000,
		shown: func(s *types.InstanceStatus) bool {
			return aws.ToBool(in.IncludeAllInstances) || s.InstanceState.Name == types.InstanceStateNameRunning
		},
		fields: map[string]func(*types.InstanceStatus) []string{
			"instance-state-name":    func(s *types.InstanceStatus) []string { return one(s.InstanceState.Name) },
			"instance-status.status": func(s *types.InstanceStatus) []string { return one(s.InstanceStatus.Status) },
			"system-status.status":   func(s *types.InstanceStatus) []string { return one(s.SystemStatus.Status) },
		},
	}, query{in.InstanceIds, in.Filters, in.MaxResults, in.NextToken})
	return &ec2.DescribeInstanceStatusOutput{InstanceStatuses: found, NextToken: next}, err
}
