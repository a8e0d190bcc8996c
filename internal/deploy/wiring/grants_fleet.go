package wiring

import (
	"strings"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/fleet"
)

// The grants on the user's resources. IAM checks a call once for each resource
// that it touches, so an action appears in one statement for the instance and
// in others for its image, volumes and so on.

// listingRights are what AWS documents ListGroupResources as needing, besides itself.
var listingRights = []string{"cloudformation:DescribeStacks", "cloudformation:ListStackResources", "tag:GetResources"}

func (s Statement) ifManaged() Statement {
	return s.when(StringEquals, "aws:ResourceTag/"+fleet.TagManaged, "true")
}

func (s Statement) ifCreatedManaged() Statement {
	return s.when(StringEquals, "aws:RequestTag/"+fleet.TagManaged, "true")
}

func (s Stack) ec2(resourceTypes ...string) []string {
	return each(resourceTypes, func(resourceType string) string {
		switch resourceType {
		case "image", "snapshot":
			return s.arnIn("", "ec2", resourceType+"/*")
		case "capacity-reservation", "placement-group", "security-group", "subnet": // which another account may share
			return s.arnIn("*", "ec2", resourceType+"/*")
		default:
			return s.ARN("ec2", resourceType+"/*")
		}
	})
}

func (s Stack) parameterARN(name string) string {
	account := s.Account
	if config.Match(config.PublicParameters, name) {
		account = ""
	}
	return s.arnIn(account, "ssm", "parameter/"+strings.TrimPrefix(name, "/"))
}

func (s Stack) resourceGroupARNs() (arns []string) {
	for _, entry := range s.Config.ResourceGroups() {
		if strings.HasPrefix(entry, "arn:") {
			arns = append(arns, entry)
		} else { // newer ARNs end in an id
			arns = append(arns, s.ARN("resource-groups", "group/"+entry), s.ARN("resource-groups", "group/"+entry+"/*"))
		}
	}
	return arns
}

func (s Stack) launchTemplateARNs() []string {
	return each(s.Config.Allow.LaunchTemplates, func(id string) string { return s.ARN("ec2", "launch-template/"+id) })
}

// onFleetTemplates goes by a tag, which no function may write on a template.
func (s Stack) onFleetTemplates(sid string, actions ...string) Statement {
	if len(s.Config.Allow.Fleets) == 0 {
		return Statement{}
	}
	return allow(sid, actions...).on(s.ec2("launch-template")...).when(StringLike, "aws:ResourceTag/"+config.FleetTag, s.Config.Allow.Fleets...)
}

func (s Stack) licenseARN() string { return s.arnIn("*", "license-manager", "license-configuration:*") }

func readFleet(s Stack) []Statement {
	return []Statement{
		allow("ReadTheFleet", "autoscaling:Describe*", "cloudwatch:DescribeAlarms", "ec2:Describe*", "ec2:GetEbsEncryptionByDefault", "license-manager:ListLicenseSpecificationsForResource").
			on("*"),
		deny("ReadNoStrangersUserData", "ec2:DescribeInstanceAttribute").on(s.ec2("instance")...).
			when(StringNotEquals, "aws:ResourceTag/"+fleet.TagManaged, "true"),
		// The plural is what EC2 and Auto Scaling ask of whoever uses a template that names one (P3).
		allow("ReadImageParameters", "ssm:GetParameter", "ssm:GetParameters").
			on(each(append([]string{config.PublicParameters}, s.Config.Allow.ImageParameters...), s.parameterARN)...),
		allow("ReadResourceGroups", "resource-groups:GetGroupConfiguration", "resource-groups:ListGroupResources").
			on(s.ARN("resource-groups", "group/*")),
		// Resource Groups lists a group's members with its caller's rights.
		allow("ListResourceGroups", listingRights...).on("*"),
	}
}

func readHosts(Stack) []Statement {
	return []Statement{allow("ReadHosts", "ec2:DescribeHosts").on("*")}
}

func readMetrics(Stack) []Statement {
	return []Statement{allow("ReadMetrics", "cloudwatch:GetMetricData").on("*")}
}

func changeInstances(s Stack) []Statement {
	return []Statement{
		allow("ChangeManagedInstances",
			"ec2:AssociateAddress", "ec2:AttachVolume", "ec2:CreateReplaceRootVolumeTask", "ec2:DetachVolume",
			"ec2:ModifyInstanceAttribute", "ec2:ModifyInstancePlacement", "ec2:ModifyNetworkInterfaceAttribute",
			"ec2:RebootInstances", "ec2:StartInstances", "ec2:StopInstances", "ec2:TerminateInstances",
		).on(s.ec2("instance")...).ifManaged(),
		allow("MoveToAnyHost", "ec2:ModifyInstancePlacement").on(s.ec2("dedicated-host")...),
		allow("StartWith", "ec2:StartInstances").on(s.licenseARN()).on(s.resourceGroupARNs()...),
		allow("SwapRootVolumes", "ec2:CreateReplaceRootVolumeTask").on(s.ec2("replace-root-volume-task", "snapshot", "volume")...),
		allow("UseVolumeKeys", "kms:Decrypt", "kms:DescribeKey", "kms:GenerateDataKeyWithoutPlaintext", "kms:ReEncryptFrom", "kms:ReEncryptTo").
			on(s.Config.Allow.Keys...).when(StringEquals, "kms:ViaService", s.via("ec2")),
		allow("LendVolumeKeysToEC2", "kms:CreateGrant").on(s.Config.Allow.Keys...).when(Bool, "kms:GrantIsForAWSResource", "true"),
	}
}

func useImages(s Stack) []Statement {
	return []Statement{allow("BootAllowedImages", "ec2:CreateReplaceRootVolumeTask", "ec2:RunInstances").on(s.ec2("image")...).
		when(StringLike, "ec2:Owner", s.Config.ImageOwners(s.Account)...)}
}

func launchInstances(s Stack) []Statement {
	return append(launchWith(s), allow("LaunchManagedInstances", "ec2:RunInstances").on(s.ec2("instance")...).ifCreatedManaged())
}

// launchFromTemplates is for Auto Scaling's dry run of a template that a group is
// given. That has none of the group's tags (P1), so the limit is the template:
// a launch must use one, and is authorized against it too.
func launchFromTemplates(s Stack) []Statement {
	return append(launchWith(s),
		allow("LaunchFromATemplate", "ec2:RunInstances").on(s.ec2("instance")...).when(ArnLike, "ec2:LaunchTemplate", s.ec2("launch-template")...),
		allow("UseAllowedTemplates", "ec2:RunInstances").on(s.launchTemplateARNs()...),
		s.onFleetTemplates("UseFleetTemplates", "ec2:RunInstances"),
		allow("LaunchAsTemplatesSay", "ec2:RunInstances").on(s.ec2("capacity-reservation", "spot-instances-request")...),
		allow("TagSpotRequests", "ec2:CreateTags").on(s.ec2("spot-instances-request")...).when(StringEquals, "ec2:CreateAction", "RunInstances"))
}

// launchWith is what any launch uses, besides its instance and image.
func launchWith(s Stack) []Statement {
	return []Statement{
		allow("LaunchWith", "ec2:RunInstances").
			on(s.ec2("key-pair", "network-interface", "placement-group", "security-group", "snapshot", "subnet", "volume")...).
			on(s.licenseARN()).on(s.resourceGroupARNs()...),
		allow("PassAllowedRoles", "iam:PassRole").on(s.Config.Roles()...).
			when(StringLike, "iam:PassedToService", "ec2.amazonaws.com", "ec2.amazonaws.com.cn"),
	}
}

func changeAttachments(s Stack) []Statement {
	return []Statement{
		allow("CarryOverVolumes", "ec2:AttachVolume", "ec2:DetachVolume", "ec2:ModifyInstanceAttribute", "ec2:ModifyVolume").on(s.ec2("volume")...),
		allow("CarryOverAddresses", "ec2:AssociateAddress", "ec2:ModifyNetworkInterfaceAttribute").on(s.ec2("elastic-ip", "network-interface")...),
		allow("DeleteRetiredVolumes", "ec2:DeleteVolume").on(s.ec2("volume")...).when(Null, "aws:ResourceTag/"+fleet.TagRetired, "false"),
	}
}

// expireRoots is used only if rootRetention is set, which can change without a deployment.
func expireRoots(s Stack) []Statement {
	return []Statement{allow("DeleteKeptRootsOfManagedMacs", "ec2:DeleteVolume").on(s.ec2("volume")...).when(Null, "aws:ResourceTag/"+fleet.TagRetired, "false").ifManaged()}
}

func allocateHosts(s Stack) []Statement {
	return []Statement{allow("AllocateManagedHosts", "ec2:AllocateHosts").on(s.ec2("dedicated-host")...).ifCreatedManaged()}
}

func releaseHosts(s Stack) []Statement {
	return []Statement{allow("ReleaseManagedHosts", "ec2:DeleteTags", "ec2:ReleaseHosts").on(s.ec2("dedicated-host")...).ifManaged()}
}

func changeResourceGroups(s Stack) []Statement {
	return []Statement{allow("ChangeAllowedResourceGroups", "resource-groups:GroupResources", "resource-groups:PutGroupConfiguration").on(s.resourceGroupARNs()...)}
}

// replaceInResourceGroups is what it takes to find a failed host's resource group, and add another host to it.
func replaceInResourceGroups(s Stack) []Statement {
	return []Statement{
		allow("FindResourceGroups", "resource-groups:ListGroups").on("*"),
		allow("JoinAllowedResourceGroups", "resource-groups:GroupResources").on(s.resourceGroupARNs()...),
	}
}

// tagResources cannot put macwarden:managed on an instance or host that lacks
// it, except in the call that creates one.
func tagResources(s Stack) []Statement {
	tagging := []string{"ec2:CreateTags", "ec2:DeleteTags"}
	return []Statement{
		allow("TagOnCreation", "ec2:CreateTags").on(s.ec2("dedicated-host", "instance", "replace-root-volume-task")...).
			when(StringEquals, "ec2:CreateAction", "AllocateHosts", "CreateReplaceRootVolumeTask", "RunInstances"),
		allow("TagWhatIsManaged", tagging...).on(s.ec2("dedicated-host", "instance")...).ifManaged(),
		allow("TagAttachments", tagging...).on(s.ec2("network-interface", "volume")...),
	}
}

// tagNewHosts is for a function that allocates hosts and tags nothing else.
func tagNewHosts(s Stack) []Statement {
	return []Statement{allow("TagNewHosts", "ec2:CreateTags").on(s.ec2("dedicated-host")...).when(StringEquals, "ec2:CreateAction", "AllocateHosts")}
}
