package wiring

import (
	"strings"

	"github.com/macwarden/macwarden/internal/fleet"
)

// The grants on the user's groups, and on what surrounds their members.

func (s Stack) onManagedGroups(sid string, actions ...string) Statement {
	return allow(sid, actions...).on(s.ARN("autoscaling", "autoScalingGroup:*:autoScalingGroupName/*")).ifManaged()
}

// attendGroups is what it takes to start work on a group. A heartbeat is the
// only way to tell that it is our hook that holds a member.
func attendGroups(s Stack) []Statement {
	return []Statement{s.onManagedGroups("AttendManagedGroups", "autoscaling:CancelInstanceRefresh", "autoscaling:RecordLifecycleActionHeartbeat")}
}

// resizeGroups cannot change what a group launches: that also takes ec2:RunInstances on the template.
func resizeGroups(s Stack) []Statement {
	return []Statement{s.onManagedGroups("ResizeManagedGroups", "autoscaling:UpdateAutoScalingGroup")}
}

func completeHooks(s Stack) []Statement {
	return []Statement{s.onManagedGroups("CompleteHooks", "autoscaling:CompleteLifecycleAction", "autoscaling:RecordLifecycleActionHeartbeat")}
}

func changeGroups(s Stack) []Statement {
	return []Statement{
		s.onManagedGroups("ChangeManagedGroups",
			"autoscaling:CancelInstanceRefresh", "autoscaling:CreateOrUpdateTags", "autoscaling:DeleteTags", "autoscaling:ResumeProcesses", "autoscaling:SetInstanceHealth",
			"autoscaling:SetInstanceProtection", "autoscaling:SuspendProcesses", "autoscaling:TerminateInstanceInAutoScalingGroup"),
	}
}

func changeTargets(s Stack) []Statement {
	return []Statement{
		allow("ReadTargets", "elasticloadbalancing:DescribeTargetHealth").on("*"),
		allow("ChangeTargets", "elasticloadbalancing:DeregisterTargets", "elasticloadbalancing:RegisterTargets").
			on(s.ARN("elasticloadbalancing", "targetgroup/*")),
	}
}

// suspendForResets keeps a group from replacing a member that reboots, and notes that in one tag.
func suspendForResets(s Stack) []Statement {
	return []Statement{
		s.onManagedGroups("SuspendForResets", "autoscaling:SetInstanceHealth", "autoscaling:SuspendProcesses"),
		s.onManagedGroups("NoteResets", "autoscaling:CreateOrUpdateTags", "autoscaling:DeleteTags").when(AllLike, "aws:TagKeys", fleet.TagResetting),
	}
}

func resumeAfterResets(s Stack) []Statement {
	return []Statement{s.onManagedGroups("ResumeAfterResets", "autoscaling:ResumeProcesses")}
}

func retireMembers(s Stack) []Statement {
	return []Statement{s.onManagedGroups("RetireMembers", "autoscaling:TerminateInstanceInAutoScalingGroup")}
}

// offerTerminationPolicy is granted to the watcher because Lambda refuses a role that does not
// exist, and Auto Scaling's may not when the stack is deployed.
func offerTerminationPolicy(s Stack) []Statement {
	return []Statement{allow("LetAutoScalingAskThePolicy", "lambda:AddPermission").on(s.FunctionARN(TerminationPolicy)).
		when(StringLike, "lambda:Principal", "arn:"+s.Partition+":iam::"+s.Account+":role/aws-service-role/autoscaling.amazonaws.com/*")}
}

func changeTemplates(s Stack) []Statement {
	actions := []string{"ec2:CreateLaunchTemplateVersion", "ec2:ModifyLaunchTemplate"}
	return []Statement{allow("ChangeAllowedTemplates", actions...).on(s.launchTemplateARNs()...), s.onFleetTemplates("ChangeFleetTemplates", actions...)}
}

// swapMembers is the part of changeInstances and changeAttachments that a swap needs.
func swapMembers(s Stack) []Statement {
	var statements []Statement
	for _, statement := range append(changeInstances(s), changeAttachments(s)...) {
		switch statement.Sid {
		case "ChangeManagedInstances":
			statement.Actions = []string{"ec2:CreateReplaceRootVolumeTask", "ec2:ModifyInstanceAttribute"}
		case "CarryOverVolumes":
			statement.Actions = []string{"ec2:ModifyInstanceAttribute", "ec2:ModifyVolume"}
		case "MoveToAnyHost", "StartWith", "CarryOverAddresses":
			continue
		}
		statements = append(statements, statement)
	}
	return statements
}

func runDocuments(s Stack) []Statement {
	documents := each(s.Config.Allow.Documents, func(name string) string {
		switch {
		case strings.HasPrefix(name, "arn:"):
			return name
		case strings.HasPrefix(name, "AWS"):
			return s.arnIn("", "ssm", "document/"+name)
		}
		return s.ARN("ssm", "document/"+name)
	})
	if len(documents) == 0 {
		return nil
	}
	return []Statement{
		allow("RunAllowedDocuments", "ssm:SendCommand").on(documents...),
		allow("RunOnManagedInstances", "ssm:SendCommand").on(s.ec2("instance")...).ifManaged(),
		allow("FollowCommands", "ssm:CancelCommand", "ssm:ListCommandInvocations").on("*"),
	}
}

func nameMembers(s Stack) []Statement {
	return []Statement{
		allow("KeepRecordsInAllowedZones", "route53:ChangeResourceRecordSets", "route53:ListResourceRecordSets").
			on(each(s.Config.Allow.DNSZones, func(zone string) string { return "arn:" + s.Partition + ":route53:::hostedzone/" + zone })...),
		allow("NameManagedInstances", "ec2:CreateTags").on(s.ec2("instance")...).when(AllLike, "aws:TagKeys", "Name").ifManaged(),
	}
}

func addressMembers(s Stack) []Statement {
	return []Statement{allow("GiveManagedAddresses", "ec2:AssociateAddress").on(s.ec2("elastic-ip", "instance")...).ifManaged(),
		allow("GiveAddressesToInterfaces", "ec2:AssociateAddress").on(s.ec2("network-interface")...)}
}
