package doctor

import (
	"context"
	"slices"
	"strings"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/cloud/lookup"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

func (r *nextRefresh) permissions(ctx context.Context) Finding {
	if r.Deployed() {
		return worst(append(r.stacksPermissions(ctx), r.callersRights(ctx, r.rightsOnTheStack(), "You may start it."))...)
	}
	if r.refresh == nil {
		return warn(fixRefusal, "They could not be checked, since the refresh has no plan whose calls could be tried.")
	}
	tried := ok("Dry runs of its EC2 calls pass, pass-role included.")
	if err := r.Checks.DryRun(ctx, r.refresh.DryRuns(r.target.Group), r.target.String(), r.refresh.Request.Strategy != fleet.Swap); err != nil {
		if tried = r.failure("", err); client.Explain(err).Code != fleet.Denied {
			tried = warn(fixRefusal, "They could not be checked, since the refresh's dry run fails for another reason.")
		}
	}
	return worst(tried, r.callersRights(ctx, r.rightsToRefresh(), "IAM's policy simulator allows the others."))
}

// stacksPermissions holds the group against the tags and the settings that the stack's roles are made from.
func (r *nextRefresh) stacksPermissions(ctx context.Context) (findings []Finding) {
	t := r.target
	switch unmanaged := t.Unmanaged(); {
	case !t.Group.Tags.Managed():
		findings = append(findings, fail(r.adoptCommand(), "The group lacks the tag %s=true, so the stack may not change it.", fleet.TagManaged))
	case len(unmanaged) > 0:
		findings = append(findings, fail(r.adoptCommand(), "The stack may not change %s without the tag %s=true.", fleet.List(unmanaged), fleet.TagManaged))
	case !slices.Contains(t.Details.Propagated, fleet.TagManaged):
		findings = append(findings, warn(r.adoptCommand(), "New members do not inherit %s from the group; unless its template gives it, the stack could not change them.", fleet.TagManaged))
	}
	image, save := r.op.Refresh.Request.Image, r.adoptCommand()
	if image != "" {
		save += " --image " + fleet.ShellWord(image)
	}
	t.Group.Template = fleet.NumberedVersion(r.setup.Source.Template, r.setup.Source.Number)
	needs, err := t.Needs(ctx, r.Client, image)
	if err != nil {
		return append(findings, r.failure("", err))
	}
	lacking, err := r.Allow.Lacks(ctx, needs.Allow)
	if err != nil {
		return append(findings, r.failure("", err))
	}
	if len(lacking.Lists()) > 0 {
		findings = append(findings, fail(save+" --save macwarden.yaml, and then "+deployAgain, "The stack does not allow %s.", report.Allowances(lacking)))
	}
	for _, gap := range needs.Gaps {
		findings = append(findings, notChecked(gap.What, gap.Cause, gap.Actions))
	}
	return append(findings, ok("The stack may change the group, and use all that it names."))
}

func (r *nextRefresh) callersRights(ctx context.Context, rights []lookup.Rights, allowed string) Finding {
	caller, err := r.Cloud.Caller(ctx)
	var denied, uncertain []string
	if err == nil {
		denied, uncertain, err = lookup.Withheld(ctx, r.Cloud.Config(), caller.ARN, rights)
	}
	fix := grantPolicy
	if r.Deployed() {
		fix = "grant it; macwarden doctor --policy --engine aws prints all that a user of the stack needs"
	}
	switch {
	case err != nil:
		return notChecked("Your rights to the calls that have no dry run", err, "iam:GetRole and iam:SimulatePrincipalPolicy")
	case len(denied) > 0:
		return fail(fix, "IAM's policy simulator denies you %s.", strings.Join(denied, ", "))
	case len(uncertain) > 0:
		return warn("see for yourself that the conditions hold", "Your right to %s hangs on conditions that could not be checked.", strings.Join(uncertain, ", "))
	}
	return ok("%s", allowed)
}

func (r *nextRefresh) rightsOnTheStack() []lookup.Rights {
	return []lookup.Rights{
		{Actions: []string{"states:StartExecution"}, Resource: r.Stack.MachineARN(operation.MachineRefresh)},
		{Actions: []string{"states:DescribeExecution"}, Resource: r.Stack.ExecutionARN(operation.MachineRefresh, "doctor")},
		{Actions: []string{"dynamodb:DeleteItem", "dynamodb:PutItem"}, Resource: r.Stack.TableARN()},
	}
}

// rightsToRefresh lists the planned refresh's calls that neither its checks nor its dry runs make.
func (r *nextRefresh) rightsToRefresh() []lookup.Rights {
	group, refresh := r.target.Group, r.refresh
	parts := append(strings.Split(r.target.Details.ARN, ":"), "")
	here := wiring.Stack{Partition: parts[1], Region: r.Cloud.Region, Account: r.op.Account}
	var rights []lookup.Rights
	need := func(needed bool, resource string, tags fleet.Tags, actions ...string) {
		if needed {
			rights = append(rights, lookup.Rights{Actions: actions, Resource: resource, Tags: tags})
		}
	}
	onGroup := func(needed bool, actions ...string) { need(needed, r.target.Details.ARN, group.Tags, actions...) }
	moves, swaps, hosts := refresh.MovesHosts(), refresh.Strategy == fleet.Swap, r.survey.ResourceGroup
	onGroup(true, "autoscaling:CreateOrUpdateTags", "autoscaling:DeleteTags", "autoscaling:ResumeProcesses", "autoscaling:SetInstanceProtection",
		"autoscaling:SuspendProcesses", "autoscaling:UpdateAutoScalingGroup")
	onGroup(moves, "autoscaling:TerminateInstanceInAutoScalingGroup")
	onGroup(moves && len(r.target.MissingHooks()) < 2, "autoscaling:CompleteLifecycleAction", "autoscaling:RecordLifecycleActionHeartbeat")
	versions, template := r.supposed || r.setup.Version == 0, here.ARN("ec2", "launch-template/"+r.setup.Source.Template)
	need(versions, template, nil, "ec2:CreateLaunchTemplateVersion")
	need(versions && group.Template.Version == fleet.Default, template, nil, "ec2:ModifyLaunchTemplate")
	need(swaps, "*", nil, "ec2:DescribeReplaceRootVolumeTasks")
	need(swaps, here.ARN("ec2", "volume/*"), fleet.Tags{fleet.TagRetired: "doctor"}, "ec2:DeleteVolume")
	need(moves && (hosts.AutoAllocate || hosts.AutoRelease), hosts.ARN, nil, "resource-groups:PutGroupConfiguration")
	need(refresh.Supply.Wanted > 0, here.ARN("ec2", "dedicated-host/*"), nil, "ec2:AllocateHosts")
	need(refresh.Supply.Wanted > 0 && hosts.ARN != "", hosts.ARN, nil, "resource-groups:GroupResources")
	for _, arn := range group.TargetGroups {
		need(swaps, arn, nil, "elasticloadbalancing:DeregisterTargets", "elasticloadbalancing:RegisterTargets")
	}
	need(swaps && len(group.TargetGroups) > 0, "*", nil, "elasticloadbalancing:DescribeTargetHealth")
	documents := r.target.Documents()
	for _, name := range documents {
		need(true, here.DocumentARN(name), nil, "ssm:SendCommand")
	}
	need(len(documents) > 0, "*", nil, "ssm:ListCommandInvocations")
	if len(r.target.Instances) > 0 {
		member := r.target.Instances[0]
		arn := here.ARN("ec2", "instance/"+string(member.ID))
		need(len(documents) > 0, arn, member.Tags, "ssm:SendCommand")
		need(swaps, arn, member.Tags, "ec2:CreateTags", "ec2:DeleteTags", "ec2:ModifyInstanceAttribute")
	}
	return rights
}
