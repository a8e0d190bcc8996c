package account

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

func (m *member) view() astypes.Instance {
	health := "Healthy"
	if m.unhealthy {
		health = "Unhealthy"
	}
	i := m.instance
	return astypes.Instance{
		InstanceId: &i.id, InstanceType: &m.instanceType, ImageId: &m.imageID, AvailabilityZone: &i.zone.name, AvailabilityZoneId: &i.zone.id,
		LifecycleState: m.state, HealthStatus: &health, ProtectedFromScaleIn: new(m.protected),
		LaunchTemplate: m.source.specification(), LaunchConfigurationName: optional(m.source.launchConfiguration),
		WeightedCapacity: m.source.override().WeightedCapacity,
	}
}

func (g *group) view() astypes.AutoScalingGroup {
	configuration := g.source.configuration()
	view := astypes.AutoScalingGroup{
		AutoScalingGroupName: &g.id, AutoScalingGroupARN: &g.arn, CreatedTime: &g.created,
		MinSize: new(g.size.Min), DesiredCapacity: new(g.size.Desired), MaxSize: new(g.size.Max),
		LaunchTemplate: configuration.LaunchTemplate, MixedInstancesPolicy: configuration.MixedInstancesPolicy,
		LaunchConfigurationName: optional(g.source.launchConfiguration), DefaultCooldown: new(int32(300)),
		HealthCheckType: new("EC2"), HealthCheckGracePeriod: new(int32(g.gracePeriod.Seconds())),
		TerminationPolicies: []string{"Default"}, NewInstancesProtectedFromScaleIn: new(g.protectsNew),
		Instances: make([]astypes.Instance, 0, len(g.members)),
	}
	if view.ServiceLinkedRoleARN = new(scalingRoleARN); len(g.terminationPolicies) > 0 {
		view.TerminationPolicies = g.terminationPolicies
	}
	if g.terminationPolicy != "" {
		region := strings.Split(g.arn, ":")[3]
		view.TerminationPolicies = []string{"arn:aws:lambda:" + region + ":" + ID + ":function:offer-" + g.terminationPolicy + ":1"}
	}
	if d := g.described; d != nil {
		view.Status, view.WarmPoolConfiguration, view.DesiredCapacityType = d.Status, d.WarmPoolConfiguration, d.DesiredCapacityType
	}
	if g.deleting {
		view.Status = new("Delete in progress")
	}
	var subnets []string
	for _, z := range g.zones {
		view.AvailabilityZones, subnets = append(view.AvailabilityZones, z.name), append(subnets, g.subnetIn(z).id)
	}
	view.VPCZoneIdentifier = new(strings.Join(subnets, ","))
	for _, m := range g.members {
		view.Instances = append(view.Instances, m.view())
	}
	for _, process := range slices.Sorted(maps.Keys(g.suspended)) {
		view.SuspendedProcesses = append(view.SuspendedProcesses, astypes.SuspendedProcess{ProcessName: &process, SuspensionReason: new(g.suspended[process])})
	}
	for _, t := range g.targetGroups {
		view.TargetGroupARNs = append(view.TargetGroupARNs, t.arn)
		view.TrafficSources = append(view.TrafficSources, astypes.TrafficSourceIdentifier{Identifier: &t.arn, Type: new("elbv2")})
	}
	for _, tag := range g.tags.list() {
		view.Tags = append(view.Tags, astypes.TagDescription{
			Key: tag.Key, Value: tag.Value, PropagateAtLaunch: new(!g.unpropagated[*tag.Key]), ResourceId: &g.id, ResourceType: new("auto-scaling-group"),
		})
	}
	return view
}

var groupListing = listing[astypes.AutoScalingGroup]{
	tags: func(g *astypes.AutoScalingGroup) (list []types.Tag) {
		for _, tag := range g.Tags {
			list = append(list, types.Tag{Key: tag.Key, Value: tag.Value})
		}
		return list
	},
}

// describeAutoScalingGroups passes over names that it does not know, as AWS does.
func (a *Account) describeAutoScalingGroups(call *wire.Call, in *autoscaling.DescribeAutoScalingGroupsInput) (*autoscaling.DescribeAutoScalingGroupsOutput, error) {
	var filters []types.Filter
	for _, filter := range in.Filters {
		filters = append(filters, types.Filter{Name: filter.Name, Values: filter.Values})
	}
	matches, err := groupListing.matcher(filters)
	if err != nil {
		return nil, err
	}
	rows, moment := a.views.groups.rows, a.readTime()
	if len(in.AutoScalingGroupNames) > 0 {
		rows = a.views.groups.only(in.AutoScalingGroupNames)
	}
	found, next, err := page(len(rows), pageRule{1, 100, 50}, in.MaxRecords, in.NextToken, func(n int) *astypes.AutoScalingGroup {
		listed := rows[n].at(moment)
		if listed == nil || !matches(listed) {
			return nil
		}
		view := *listed
		if g := a.groupByName[rows[n].id]; g != nil && actorOf(call) == product {
			g.owner.noteRead(moment)
		}
		if !valueOr(in.IncludeInstances, true) {
			view.Instances = nil
		}
		return &view
	})
	return &autoscaling.DescribeAutoScalingGroupsOutput{AutoScalingGroups: found, NextToken: next}, err
}

func (a *Account) describeAutoScalingInstances(_ *wire.Call, in *autoscaling.DescribeAutoScalingInstancesInput) (*autoscaling.DescribeAutoScalingInstancesOutput, error) {
	if len(in.InstanceIds) > 50 {
		return nil, validationError("The number of instance ids that may be passed in is limited to 50")
	}
	instances := a.instances
	if len(in.InstanceIds) > 0 {
		instances = nil
		for _, row := range a.views.instances.only(in.InstanceIds) {
			instances = append(instances, a.instanceByID[row.id])
		}
	}
	found, next, err := page(len(instances), pageRule{1, 50, 50}, in.MaxRecords, in.NextToken, func(n int) *astypes.AutoScalingInstanceDetails {
		m := instances[n].member
		if m == nil {
			return nil
		}
		details := convert[astypes.AutoScalingInstanceDetails](m.view())
		// This call, unlike the other, shouts the health status.
		details.AutoScalingGroupName, details.HealthStatus = &m.group.id, new(strings.ToUpper(*details.HealthStatus))
		return details
	})
	return &autoscaling.DescribeAutoScalingInstancesOutput{AutoScalingInstances: found, NextToken: next}, err
}

func (a *Account) describeScalingActivities(call *wire.Call, in *autoscaling.DescribeScalingActivitiesInput) (*autoscaling.DescribeScalingActivitiesOutput, error) {
	g, err := a.permittedGroup(call, in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	found, next, err := page(len(g.activities), pageRule{1, 100, 100}, in.MaxRecords, in.NextToken, func(n int) *astypes.Activity {
		if newest := g.activities[len(g.activities)-1-n]; len(in.ActivityIds) == 0 || slices.Contains(in.ActivityIds, *newest.ActivityId) {
			return newest
		}
		return nil
	})
	return &autoscaling.DescribeScalingActivitiesOutput{Activities: found, NextToken: next}, err
}
