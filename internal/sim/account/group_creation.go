package account

import (
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

// createAutoScalingGroup has no token: a second call with the name is refused.
func (a *Account) createAutoScalingGroup(call *wire.Call, in *autoscaling.CreateAutoScalingGroupInput) (*autoscaling.CreateAutoScalingGroupOutput, error) {
	g, err := a.planGroup(in)
	if err != nil {
		return nil, err
	}
	access := wire.Access{Resources: []wire.Resource{{ARN: g.arn}}, RequestTags: g.tags}
	if err := call.Authorize(access); err != nil {
		return nil, err
	}
	if a.groupByName[g.id] != nil {
		return nil, wire.Errorf("AlreadyExists", "AutoScalingGroup by this name already exists - A group with the name %s already exists", g.id)
	}
	if g.source, err = a.permittedSource(call, g, astypes.DesiredConfiguration{LaunchTemplate: in.LaunchTemplate, MixedInstancesPolicy: in.MixedInstancesPolicy}); err != nil {
		return nil, err
	}
	if g.owner = (ownership{size: g.size, otherDesired: g.size.Desired, minHealthy: usualMinHealthy, protectsNew: g.protectsNew}); actorOf(call) == product {
		g.owed = int(g.size.Desired)
	}
	a.groups, a.groupByName[g.id] = append(a.groups, g), g
	a.views.groups.add(a, g.resource, g.view)
	a.recordSize(g)
	a.wake(g)
	return &autoscaling.CreateAutoScalingGroupOutput{}, nil
}

// planGroup reads all of a request but what the group launches from.
func (a *Account) planGroup(in *autoscaling.CreateAutoScalingGroupInput) (*group, error) {
	name, least := aws.ToString(in.AutoScalingGroupName), aws.ToInt32(in.MinSize)
	g := &group{
		resource: &resource{id: name, arn: a.arn("autoscaling", "autoScalingGroup:"+a.newUUID()+":autoScalingGroupName/"+name), created: a.time.Now()},
		size:     GroupSize{least, valueOr(in.DesiredCapacity, least), aws.ToInt32(in.MaxSize)}, gracePeriod: seconds(aws.ToInt32(in.HealthCheckGracePeriod)),
		unpropagated: map[string]bool{}, suspended: map[string]string{}, subnets: map[*zone]*subnet{}, protectsNew: aws.ToBool(in.NewInstancesProtectedFromScaleIn),
	}
	switch {
	case name == "" || len(name) > 255 || strings.Contains(name, ":"):
		return nil, validationError("A group's name has 1 to 255 characters, and no colon.")
	case in.LaunchTemplate == nil && in.MixedInstancesPolicy == nil:
		return nil, validationError("Valid requests must contain either LaunchTemplate, LaunchConfigurationName, InstanceId or MixedInstancesPolicy parameter.")
	case in.LaunchTemplate == nil && orZero(in.MixedInstancesPolicy.LaunchTemplate).LaunchTemplateSpecification == nil:
		return nil, validationError("A mixed instances policy needs a launch template.")
	case in.VPCZoneIdentifier == nil:
		return nil, validationError("At least one Availability Zone or VPC Subnet is required.")
	case least < 0 || g.size.Desired < least || g.size.Desired > g.size.Max:
		return nil, validationError("Desired capacity:%d must be between the specified min size:%d and max size:%d", g.size.Desired, least, g.size.Max)
	}
	for id := range strings.SplitSeq(*in.VPCZoneIdentifier, ",") {
		s, err := a.subnetWithID(strings.TrimSpace(id))
		if err != nil {
			return nil, validationError("The subnet ID '%s' does not exist", id)
		}
		if g.subnets[s.zone] == nil {
			g.zones, g.subnets[s.zone] = append(g.zones, s.zone), s
		}
	}
	for _, given := range in.LifecycleHookSpecificationList {
		h := &hook{
			name: aws.ToString(given.LifecycleHookName), transition: aws.ToString(given.LifecycleTransition),
			heartbeat: seconds(valueOr(given.HeartbeatTimeout, int32(time.Hour.Seconds()))), defaultResult: valueOr(given.DefaultResult, abandon),
		}
		if err := h.check(); err != nil {
			return nil, err
		}
		g.hooks = append(g.hooks, h)
	}
	var list []types.Tag
	for _, tag := range in.Tags {
		list = append(list, types.Tag{Key: tag.Key, Value: tag.Value})
		g.unpropagated[aws.ToString(tag.Key)] = !valueOr(tag.PropagateAtLaunch, true)
	}
	var err error
	if g.tags, err = settable(list); err != nil {
		return nil, validationError("%v", err)
	}
	return g, nil
}

// subnetIn is where the group launches in one of its zones.
func (g *group) subnetIn(z *zone) *subnet {
	if s := g.subnets[z]; s != nil {
		return s
	}
	return z.subnet
}

// deleteAutoScalingGroup leaves the group listed until its last member has gone.
func (a *Account) deleteAutoScalingGroup(call *wire.Call, in *autoscaling.DeleteAutoScalingGroupInput) (*autoscaling.DeleteAutoScalingGroupOutput, error) {
	g, err := a.permittedGroup(call, in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	if len(g.members) > 0 && !aws.ToBool(in.ForceDelete) {
		return nil, wire.Errorf("ResourceInUse", "You cannot delete an AutoScalingGroup while there are instances or pending Spot instance request(s) still in the group.")
	}
	if r := g.activeRefresh(); r != nil {
		a.endRefresh(g, r, astypes.InstanceRefreshStatusCancelled, "Cancelled")
	}
	g.willChange()
	g.deleting, g.hooks, g.size = true, nil, GroupSize{}
	for _, m := range slices.Clone(g.members) {
		if !m.leaving() {
			a.dismiss(m, "an instance was taken out of service in response to the deletion of its group.", actorOf(call))
		} else if len(m.actions) > 0 {
			m.dropActions()
			a.moveOn(m)
		}
	}
	a.prompt(g)
	return &autoscaling.DeleteAutoScalingGroupOutput{}, nil
}

// finishDeletion takes the place of a deleted group's scaling.
func (a *Account) finishDeletion(g *group) {
	if len(g.members) > 0 || g.gone {
		return
	}
	g.remove()
	a.groups = slices.DeleteFunc(a.groups, func(other *group) bool { return other == g })
	delete(a.groupByName, g.id)
}
