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
	wire.Handle(identity, a.assumeRole, "RoleArn RoleSessionName ExternalId DurationSeconds Policy PolicyArns SourceIdentity Tags TransitiveTagKeys")
	prices := &wire.Service{Name: "pricing", Protocol: wire.JSON}
	wire.Handle(prices, a.getProducts, "ServiceCode Filters FormatVersion MaxResults NextToken")
	licenses := &wire.Service{Name: "license-manager", Protocol: wire.JSON}
	wire.Handle(licenses, a.listLicenseSpecificationsForResource, "ResourceArn MaxResults NextToken")
	alarms := &wire.Service{Name: "monitoring", Prefix: "cloudwatch", Protocol: wire.Query}
	wire.Handle(alarms, a.describeAlarms, "AlarmNames AlarmTypes StateValue MaxRecords NextToken")
	wire.Handle(alarms, a.getMetricData, "MetricDataQueries.Id MetricDataQueries.MetricStat.Metric MetricDataQueries.MetricStat.Period MetricDataQueries.MetricStat.Stat StartTime EndTime ScanBy")
	balancing := &wire.Service{Name: "elasticloadbalancing", Protocol: wire.Query}
	wire.Handle(balancing, a.registerTargets, "TargetGroupArn Targets.Id Targets.Port")
	wire.Handle(balancing, a.deregisterTargets, "TargetGroupArn Targets.Id Targets.Port")
	wire.Handle(balancing, a.describeTargetHealth, "TargetGroupArn Targets.Id Targets.Port")
	profiles := &wire.Service{Name: "iam", Protocol: wire.Query}
	wire.Handle(profiles, a.getInstanceProfile, "InstanceProfileName")
	wire.Handle(profiles, a.getRole, "RoleName")
	wire.Handle(profiles, a.simulatePrincipalPolicy, "PolicySourceArn ActionNames ResourceArns ContextEntries")
	wire.Handle(profiles, a.createServiceLinkedRole, "AWSServiceName")
	for _, service := range []*wire.Service{
		identity, profiles, prices, licenses, alarms, balancing,
		a.ec2Service(), a.autoScalingService(), a.ssmService(), a.resourceGroupsService(), a.dnsService(), a.keyService(), a.quotaService(),
	} {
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
	wire.Handle(s, a.describeMacModificationTasks, "MacModificationTaskIds"+paged)
	wire.Handle(s, a.allocateHosts, "InstanceType Quantity AvailabilityZone AvailabilityZoneId ClientToken AutoPlacement HostRecovery HostMaintenance TagSpecifications")
	wire.Handle(s, a.releaseHosts, "HostIds")

	wire.Handle(s, a.describeInstances, "InstanceIds"+paged)
	wire.Handle(s, a.describeInstanceStatus, "InstanceIds IncludeAllInstances"+paged)
	wire.Handle(s, a.describeInstanceAttribute, "InstanceId Attribute")
	wire.Handle(s, a.describeInstanceCreditSpecifications, "InstanceIds")
	wire.Handle(s, a.modifyInstanceAttribute, `InstanceId InstanceType UserData SourceDestCheck DisableApiStop DisableApiTermination
		InstanceInitiatedShutdownBehavior BlockDeviceMappings.DeviceName BlockDeviceMappings.Ebs`)
	wire.Handle(s, a.modifyInstancePlacement, "InstanceId Affinity HostId HostResourceGroupArn Tenancy GroupName")
	wire.Handle(s, a.runInstances, launchParameters+" LaunchTemplate")
	wire.Handle(s, a.terminateInstances, "InstanceIds Force")
	wire.Handle(s, a.stopInstances, "InstanceIds Force")
	wire.Handle(s, a.startInstances, "InstanceIds")
	wire.Handle(s, a.rebootInstances, "InstanceIds")
	wire.Handle(s, a.createReplaceRootVolumeTask, "InstanceId ImageId VolumeId ClientToken DeleteReplacedRootVolume TagSpecifications VolumeInitializationRate")
	wire.Handle(s, a.describeReplaceRootVolumeTasks, "ReplaceRootVolumeTaskIds"+paged)

	wire.Handle(s, a.describeVolumes, "VolumeIds"+paged)
	wire.Handle(s, a.getEbsEncryptionByDefault, "")
	wire.Handle(s, a.getEbsDefaultKmsKeyID, "")
	wire.Handle(s, a.describeSnapshots, paged)
	wire.Handle(s, a.attachVolume, "VolumeId InstanceId Device")
	wire.Handle(s, a.detachVolume, "VolumeId InstanceId Device Force")
	wire.Handle(s, a.modifyVolume, "VolumeId Size VolumeType Iops Throughput")
	wire.Handle(s, a.deleteVolume, "VolumeId")
	wire.Handle(s, a.describeNetworkInterfaces, "NetworkInterfaceIds"+paged)
	wire.Handle(s, a.modifyNetworkInterfaceAttribute, "NetworkInterfaceId Attachment.AttachmentId Attachment.DeleteOnTermination SourceDestCheck Groups")
	wire.Handle(s, a.describeAddresses, "AllocationIds PublicIps Filters")
	wire.Handle(s, a.associateAddress, "AllocationId InstanceId NetworkInterfaceId PrivateIpAddress AllowReassociation")

	wire.Handle(s, a.describeTags, paged)
	wire.Handle(s, a.createTags, "Resources Tags")
	wire.Handle(s, a.deleteTags, "Resources Tags")

	const named = "LaunchTemplateId LaunchTemplateName "
	wire.Handle(s, a.describeLaunchTemplates, "LaunchTemplateIds LaunchTemplateNames"+paged)
	wire.Handle(s, a.describeLaunchTemplateVersions, named+"Versions ResolveAlias MaxResults NextToken")
	wire.Handle(s, a.createLaunchTemplateVersion, named+"SourceVersion VersionDescription ClientToken ResolveAlias "+templateParameters())
	wire.Handle(s, a.modifyLaunchTemplate, named+"DefaultVersion ClientToken")
	wire.Handle(s, a.deleteLaunchTemplateVersions, named+"Versions")
	return s
}

func (a *Account) ssmService() *wire.Service {
	s := &wire.Service{Name: "ssm", Protocol: wire.JSON}
	wire.Handle(s, a.getParameter, "Name WithDecryption")
	wire.Handle(s, a.putParameter, "Name Value Type DataType Overwrite")
	wire.Handle(s, a.sendCommand, "DocumentName DocumentVersion InstanceIds Comment Parameters TimeoutSeconds")
	wire.Handle(s, a.describeInstanceInformation, paged)
	wire.Handle(s, a.describeDocument, "Name")
	wire.Handle(s, a.getCommandInvocation, "CommandId InstanceId")
	wire.Handle(s, a.listCommandInvocations, "CommandId InstanceId"+paged)
	wire.Handle(s, a.cancelCommand, "CommandId InstanceIds")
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

func (a *Account) autoScalingService() *wire.Service {
	const named, records = "AutoScalingGroupName ", " MaxRecords NextToken"
	const action = named + "LifecycleHookName InstanceId LifecycleActionToken"
	s := &wire.Service{Name: "autoscaling", Protocol: wire.Query}
	wire.Handle(s, a.describeAutoScalingGroups, "AutoScalingGroupNames Filters IncludeInstances"+records)
	wire.Handle(s, a.describeAutoScalingInstances, "InstanceIds"+records)
	wire.Handle(s, a.describeScalingActivities, named+"ActivityIds"+records)
	wire.Handle(s, a.updateAutoScalingGroup, named+"MinSize MaxSize DesiredCapacity LaunchTemplate MixedInstancesPolicy NewInstancesProtectedFromScaleIn HealthCheckGracePeriod TerminationPolicies")
	wire.Handle(s, a.setDesiredCapacity, named+"DesiredCapacity HonorCooldown")
	wire.Handle(s, a.suspendProcesses, named+"ScalingProcesses")
	wire.Handle(s, a.resumeProcesses, named+"ScalingProcesses")
	wire.Handle(s, a.createOrUpdateTags, "Tags")
	wire.Handle(s, a.deleteGroupTags, "Tags")

	wire.Handle(s, a.setInstanceProtection, named+"InstanceIds ProtectedFromScaleIn")
	wire.Handle(s, a.setInstanceHealth, "InstanceId HealthStatus ShouldRespectGracePeriod")
	wire.Handle(s, a.terminateInstanceInAutoScalingGroup, named+"InstanceId InstanceIds ShouldDecrementDesiredCapacity")
	wire.Handle(s, a.enterStandby, named+"InstanceIds ShouldDecrementDesiredCapacity")
	wire.Handle(s, a.exitStandby, named+"InstanceIds")

	wire.Handle(s, a.startInstanceRefresh, named+"Strategy DesiredConfiguration Preferences")
	wire.Handle(s, a.cancelInstanceRefresh, named+"WaitForTransitioningInstances")
	wire.Handle(s, a.describeInstanceRefreshes, named+"InstanceRefreshIds"+records)

	wire.Handle(s, a.putLifecycleHook, named+"LifecycleHookName LifecycleTransition HeartbeatTimeout DefaultResult NotificationMetadata")
	wire.Handle(s, a.deleteLifecycleHook, named+"LifecycleHookName")
	wire.Handle(s, a.describeLifecycleHooks, named+"LifecycleHookNames")
	wire.Handle(s, a.completeLifecycleAction, action+" LifecycleActionResult")
	wire.Handle(s, a.recordLifecycleActionHeartbeat, action)
	return s
}

func (a *Account) dnsService() *wire.Service {
	const records = "/2013-04-01/hostedzone/*/rrset"
	s := &wire.Service{Name: "route53", Protocol: wire.RESTXML}
	s.Route("ChangeResourceRecordSets", http.MethodPost, records)
	wire.HandleXML(s, "ChangeResourceRecordSets", a.changeResourceRecordSets)
	s.Route("ListResourceRecordSets", http.MethodGet, records)
	wire.HandleXML(s, "ListResourceRecordSets", a.listResourceRecordSets)
	return s
}
