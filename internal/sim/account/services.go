package account

import (
	"errors"
	"net/http"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

// register lists every call that the account answers, with the parameters that it models.
func (a *Account) register(server *wire.Server) {
	identity := &wire.Service{Name: "sts", Protocol: wire.Query}
	wire.Handle(identity, a.getCallerIdentity, "")
	prices := &wire.Service{Name: "pricing", Protocol: wire.JSON}
	wire.Handle(prices, a.getProducts, "ServiceCode Filters FormatVersion MaxResults NextToken")
	licenses := &wire.Service{Name: "license-manager", Protocol: wire.JSON}
	wire.Handle(licenses, a.listLicenseSpecificationsForResource, "ResourceArn MaxResults NextToken")
	for _, service := range append(a.fleetServices(), identity, prices, licenses, a.ec2Service(), a.ssmService(), a.resourceGroupsService()) {
		server.Register(service)
	}
	server.Restrict(func(_ wire.Caller, access wire.Access) error {
		if access.Action != "sts:GetCallerIdentity" && matchesAny(a.scenario.Deny, one(access.Action)) {
			return errors.New("the scenario denies it")
		}
		return nil
	})
}

const paged = " Filters MaxResults NextToken"

func (a *Account) ec2Service() *wire.Service {
	s := &wire.Service{Name: "ec2", Protocol: wire.EC2Query}
	wire.Handle(s, a.describeAvailabilityZones, "ZoneNames ZoneIds Filters AllAvailabilityZones")
	wire.Handle(s, a.describeVpcs, "VpcIds"+paged)
	wire.Handle(s, a.describeSubnets, "SubnetIds"+paged)
	wire.Handle(s, a.describeImages, "ImageIds Owners IncludeDeprecated IncludeDisabled"+paged)
	wire.Handle(s, a.describeInstanceTypes, "InstanceTypes"+paged)
	wire.Handle(s, a.describeInstanceTypeOfferings, "LocationType"+paged)

	wire.Handle(s, a.describeHosts, "HostIds Filter MaxResults NextToken")
	wire.Handle(s, a.describeMacHosts, "HostIds"+paged)
	wire.Handle(s, a.allocateHosts, "InstanceType Quantity AvailabilityZone AvailabilityZoneId ClientToken AutoPlacement HostRecovery HostMaintenance TagSpecifications")
	wire.Handle(s, a.releaseHosts, "HostIds")

	wire.Handle(s, a.describeInstances, "InstanceIds"+paged)
	wire.Handle(s, a.describeInstanceStatus, "InstanceIds IncludeAllInstances"+paged)
	wire.Handle(s, a.describeInstanceAttribute, "InstanceId Attribute")
	wire.Handle(s, a.describeInstanceCreditSpecifications, "InstanceIds")
	wire.Handle(s, a.modifyInstanceAttribute, `InstanceId InstanceType UserData SourceDestCheck DisableApiStop DisableApiTermination
		InstanceInitiatedShutdownBehavior BlockDeviceMappings.DeviceName BlockDeviceMappings.Ebs`)
	wire.Handle(s, a.modifyInstancePlacement, "InstanceId Affinity HostId HostResourceGroupArn Tenancy GroupName")
	wire.Handle(s, a.runInstances, launchParameters)
	wire.Handle(s, a.terminateInstances, "InstanceIds Force")
	wire.Handle(s, a.stopInstances, "InstanceIds Force")
	wire.Handle(s, a.startInstances, "InstanceIds")
	wire.Handle(s, a.rebootInstances, "InstanceIds")
	wire.Handle(s, a.createReplaceRootVolumeTask, "InstanceId ImageId VolumeId ClientToken DeleteReplacedRootVolume TagSpecifications VolumeInitializationRate")
	wire.Handle(s, a.describeReplaceRootVolumeTasks, "ReplaceRootVolumeTaskIds"+paged)

	wire.Handle(s, a.describeVolumes, "VolumeIds"+paged)
	wire.Handle(s, a.attachVolume, "VolumeId InstanceId Device")
	wire.Handle(s, a.detachVolume, "VolumeId InstanceId Device Force")
	wire.Handle(s, a.modifyVolume, "VolumeId Size VolumeType Iops Throughput")
	wire.Handle(s, a.deleteVolume, "VolumeId")
	wire.Handle(s, a.describeNetworkInterfaces, "NetworkInterfaceIds"+paged)
	wire.Handle(s, a.modifyNetworkInterfaceAttribute, "NetworkInterfaceId Attachment.AttachmentId Attachment.DeleteOnTermination SourceDestCheck")
	wire.Handle(s, a.describeAddresses, "AllocationIds PublicIps Filters")
	wire.Handle(s, a.associateAddress, "AllocationId InstanceId NetworkInterfaceId PrivateIpAddress AllowReassociation")

	wire.Handle(s, a.describeTags, paged)
	wire.Handle(s, a.createTags, "Resources Tags")
	wire.Handle(s, a.deleteTags, "Resources Tags")
	a.handleTemplates(s)
	return s
}

func (a *Account) ssmService() *wire.Service {
	s := &wire.Service{Name: "ssm", Protocol: wire.JSON}
	wire.Handle(s, a.getParameter, "Name WithDecryption")
	wire.Handle(s, a.putParameter, "Name Value Type DataType Overwrite")
	a.handleCommands(s)
	return s
}

func (a *Account) resourceGroupsService() *wire.Service {
	s := &wire.Service{Name: "resource-groups", Protocol: wire.RESTJSON}
	s.Route("GetGroupConfiguration", http.MethodPost, "/get-group-configuration")
	wire.Handle(s, a.getGroupConfiguration, "Group")
	s.Route("PutGroupConfiguration", http.MethodPost, "/put-group-configuration")
	wire.Handle(s, a.putGroupConfiguration, "Group Configuration")
	s.Route("ListGroupResources", http.MethodPost, "/list-group-resources")
	wire.Handle(s, a.listGroupResources, "Group MaxResults NextToken")
	s.Route("GroupResources", http.MethodPost, "/group-resources")
	wire.Handle(s, a.groupResources, "Group ResourceArns")
	s.Route("UngroupResources", http.MethodPost, "/ungroup-resources")
	wire.Handle(s, a.ungroupResources, "Group ResourceArns")
	s.Route("ListGroups", http.MethodPost, "/groups-list")
	wire.Handle(s, a.listGroups, "Filters")
	return s
}
