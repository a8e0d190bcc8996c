package cloud

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
)

// Group reads an Auto Scaling group.
func (a *Account) Group(ctx context.Context, name string) (fleet.Group, error) {
	asked := a.clock.Now()
	described, err := a.describeGroup(ctx, name)
	group := groupFrom(described)
	group.Asked = asked
	return group, err
}

// GroupDetails are what adopting or examining a group needs to know of it, and operations do not.
type GroupDetails struct {
	ARN string
	// Propagated are the keys of the tags that new members inherit.
	Propagated []string
}

// GroupInDetail reads an Auto Scaling group, and its details from the same reply.
func (a *Account) GroupInDetail(ctx context.Context, name string) (fleet.Group, GroupDetails, error) {
	group, err := a.describeGroup(ctx, name)
	details := GroupDetails{ARN: aws.ToString(group.AutoScalingGroupARN)}
	for _, tag := range group.Tags {
		if aws.ToBool(tag.PropagateAtLaunch) {
			details.Propagated = append(details.Propagated, aws.ToString(tag.Key))
		}
	}
	return groupFrom(group), details, err
}

func (a *Account) describeGroup(ctx context.Context, name string) (types.AutoScalingGroup, error) {
	out, err := a.scaling.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{name}})
	if err != nil {
		return types.AutoScalingGroup{}, err
	}
	if len(out.AutoScalingGroups) == 0 {
		return types.AutoScalingGroup{}, fleet.NotInRegion(fmt.Sprintf("Auto Scaling group %q", name), a.Region)
	}
	return out.AutoScalingGroups[0], nil
}

// Groups lists the groups, or only those that the stack may change.
func (a *Account) Groups(ctx context.Context, managedOnly bool) ([]fleet.Group, error) {
	input := &autoscaling.DescribeAutoScalingGroupsInput{MaxRecords: aws.Int32(100)}
	if managedOnly {
		input.Filters = []types.Filter{{Name: aws.String("tag:" + fleet.TagManaged), Values: []string{"true"}}}
	}
	return list(ctx, autoscaling.NewDescribeAutoScalingGroupsPaginator(a.scaling, input), func(page *autoscaling.DescribeAutoScalingGroupsOutput) []fleet.Group {
		return each(page.AutoScalingGroups, groupFrom)
	})
}

func groupFrom(g types.AutoScalingGroup) fleet.Group {
	group := fleet.Group{
		Name:     aws.ToString(g.AutoScalingGroupName),
		Size:     fleet.Size{Min: int(aws.ToInt32(g.MinSize)), Desired: int(aws.ToInt32(g.DesiredCapacity)), Max: int(aws.ToInt32(g.MaxSize))},
		Template: refFrom(g.LaunchTemplate), Zones: slices.Sorted(slices.Values(g.AvailabilityZones)), TargetGroups: g.TargetGroupARNs,
		ProtectsNew: aws.ToBool(g.NewInstancesProtectedFromScaleIn), Tags: fleet.Tags{},
		TerminationPolicies: g.TerminationPolicies, Role: aws.ToString(g.ServiceLinkedRoleARN),
	}
	group.Subnets = strings.FieldsFunc(aws.ToString(g.VPCZoneIdentifier), func(c rune) bool { return c == ',' || c == ' ' })
	if policy := g.MixedInstancesPolicy; policy != nil && policy.LaunchTemplate != nil {
		group.Template = refFrom(policy.LaunchTemplate.LaunchTemplateSpecification)
		for _, override := range policy.LaunchTemplate.Overrides {
			group.AnyType = group.AnyType || override.InstanceRequirements != nil
			if override.InstanceType != nil {
				group.Types = append(group.Types, *override.InstanceType)
			}
			if weight := aws.ToString(override.WeightedCapacity); weight != "" {
				group.Unsupported = "it has weighted capacity, so its size is not a number of instances. Remove the weights first"
			} else if override.LaunchTemplateSpecification != nil || aws.ToString(override.ImageId) != aws.ToString(policy.LaunchTemplate.Overrides[0].ImageId) {
				group.Unsupported = cmp.Or(group.Unsupported, "its mixed instances policy has overrides with a template or image of their own. Give them all the same one first")
			} else if override.ImageId != nil && override.InstanceType == nil {
				group.Unsupported = cmp.Or(group.Unsupported, "its mixed instances policy has an override with an image and no instance type. Move the image to the launch template first")
			}
			group.Overrides = append(group.Overrides, fleet.LaunchOverride{Type: aws.ToString(override.InstanceType), Image: fleet.ImageID(aws.ToString(override.ImageId))})
		}
		if group.Unsupported != "" || len(group.Types) < len(group.Overrides) {
			group.Overrides = nil
		}
	}
	switch unit := aws.ToString(g.DesiredCapacityType); {
	case g.Status != nil:
		group.Unsupported = "it is being deleted"
	case g.LaunchConfigurationName != nil:
		group.Unsupported = "it is on a launch configuration, which has no versions. Move it to a launch template first"
	case unit != "" && unit != "units":
		group.Unsupported = "its capacity is weighted by " + unit + ", so its size is not a number of instances"
	case g.WarmPoolConfiguration != nil:
		group.Unsupported = "it has a warm pool, whose instances would join with the old configuration. Delete the warm pool first"
	}
	for _, tag := range g.Tags {
		group.Tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	group.Suspended = each(g.SuspendedProcesses, func(p types.SuspendedProcess) string { return aws.ToString(p.ProcessName) })
	for _, i := range g.Instances {
		group.Members = append(group.Members, fleet.Member{
			ID: fleet.InstanceID(aws.ToString(i.InstanceId)), Zone: aws.ToString(i.AvailabilityZone), State: string(i.LifecycleState),
			Unhealthy: aws.ToString(i.HealthStatus) == "Unhealthy", Protected: aws.ToBool(i.ProtectedFromScaleIn), Template: refFrom(i.LaunchTemplate),
		})
	}
	slices.SortFunc(group.Members, func(a, b fleet.Member) int { return cmp.Compare(a.ID, b.ID) })
	return group
}

func refFrom(template *types.LaunchTemplateSpecification) fleet.TemplateRef {
	if template == nil {
		return fleet.TemplateRef{}
	}
	return fleet.TemplateRef{ID: aws.ToString(template.LaunchTemplateId), Version: cmp.Or(aws.ToString(template.Version), fleet.Default)}
}

// SetTerminationPolicies replaces a group's.
func (a *Account) SetTerminationPolicies(ctx context.Context, group string, policies []string) error {
	_, err := a.scaling.UpdateAutoScalingGroup(ctx, &autoscaling.UpdateAutoScalingGroupInput{AutoScalingGroupName: text(group), TerminationPolicies: policies})
	return err
}

// Hooks gives the heartbeat timeout of each of a group's lifecycle hooks, by name.
func (a *Account) Hooks(ctx context.Context, group string) (map[string]time.Duration, error) {
	out, err := a.scaling.DescribeLifecycleHooks(ctx, &autoscaling.DescribeLifecycleHooksInput{AutoScalingGroupName: text(group)})
	if err != nil {
		return nil, err
	}
	hooks := map[string]time.Duration{}
	for _, hook := range out.LifecycleHooks {
		hooks[aws.ToString(hook.LifecycleHookName)] = time.Duration(aws.ToInt32(hook.HeartbeatTimeout)) * time.Second
	}
	return hooks, nil
}

// AddHooks gives a group our two hooks.
func (a *Account) AddHooks(ctx context.Context, group string) error {
	if err := a.AddHook(ctx, group, fleet.LaunchHook); err != nil {
		return err
	}
	return a.AddHook(ctx, group, fleet.TerminateHook)
}

// AddHook gives a group one of them. Should the stack be gone, each lets its
// member go on after an hour: abandoning would scrub a host for every launch.
func (a *Account) AddHook(ctx context.Context, group, hook string) error {
	transitions := map[string]string{fleet.LaunchHook: "autoscaling:EC2_INSTANCE_LAUNCHING", fleet.TerminateHook: "autoscaling:EC2_INSTANCE_TERMINATING"}
	_, err := a.scaling.PutLifecycleHook(ctx, &autoscaling.PutLifecycleHookInput{
		AutoScalingGroupName: text(group), LifecycleHookName: text(hook), LifecycleTransition: text(transitions[hook]),
		HeartbeatTimeout: aws.Int32(3600), DefaultResult: aws.String("CONTINUE"),
	})
	return err
}

// RemoveHook deletes a hook, if the group has it.
func (a *Account) RemoveHook(ctx context.Context, group, hook string) error {
	_, err := a.scaling.DeleteLifecycleHook(ctx, &autoscaling.DeleteLifecycleHookInput{AutoScalingGroupName: text(group), LifecycleHookName: text(hook)})
	if refusedAs(err, fleet.Rejected) {
		// A call that was repeated after a lost reply is refused because the first one worked.
		if hooks, readErr := a.Hooks(ctx, group); readErr == nil && hooks[hook] == 0 {
			return nil
		}
	}
	return err
}

// HookHolds reports whether one of our hooks is holding a member, and restarts its timeout.
// No read tells which of a group's hooks is the one.
func (a *Account) HookHolds(ctx context.Context, group, hook string, id fleet.InstanceID) (bool, error) {
	outcome, err := a.Perform(ctx, action.KeepHookAlive{Group: group, Hook: hook, Instance: id})
	if refusal := outcome.Refusal; refusal != nil && refusal.Kind == fleet.Forbidden {
		return false, refusal
	}
	return outcome.Refusal == nil, err
}
