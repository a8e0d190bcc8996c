package account

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

const (
	deregistrationDelay = 5 * time.Minute
	targetPort          = 443
)

// A targetGroup is a load balancer's list of instances.
type targetGroup struct {
	name, arn string
	// targets holds nil for one that is registered, and else the end of its draining.
	targets map[*instance]*transition
}

func (a *Account) targetGroupNamed(name string) *targetGroup {
	arn := a.arn("elasticloadbalancing", "targetgroup/"+name+"/0123456789abcdef")
	if a.targetGroups[arn] == nil {
		a.targetGroups[arn] = &targetGroup{name: name, arn: arn, targets: map[*instance]*transition{}}
	}
	return a.targetGroups[arn]
}

func (t *targetGroup) holds(i *instance) bool {
	draining, listed := t.targets[i]
	return listed && draining == nil
}

func (t *targetGroup) register(i *instance) {
	t.targets[i].cancel()
	t.targets[i] = nil
}

func (a *Account) deregister(t *targetGroup, i *instance) {
	if t.holds(i) {
		t.targets[i] = a.after(deregistrationDelay, func() { delete(t.targets, i) })
	}
}

func (t *targetGroup) health(i *instance) *elbtypes.TargetHealth {
	switch _, listed := t.targets[i]; {
	case !listed:
		return &elbtypes.TargetHealth{State: elbtypes.TargetHealthStateEnumUnused, Reason: elbtypes.TargetHealthReasonEnumNotRegistered}
	case !t.holds(i):
		return &elbtypes.TargetHealth{State: elbtypes.TargetHealthStateEnumDraining, Reason: elbtypes.TargetHealthReasonEnumDeregistrationInProgress}
	case !i.up:
		return &elbtypes.TargetHealth{State: elbtypes.TargetHealthStateEnumUnhealthy, Reason: elbtypes.TargetHealthReasonEnumTimeout}
	}
	return &elbtypes.TargetHealth{State: elbtypes.TargetHealthStateEnumHealthy}
}

func (a *Account) permittedTargets(call *wire.Call, arn *string, targets []elbtypes.TargetDescription) (*targetGroup, []*instance, error) {
	t, ok := a.targetGroups[aws.ToString(arn)]
	if !ok {
		return nil, nil, wire.Errorf("TargetGroupNotFound", "Target group '%s' not found", aws.ToString(arn))
	}
	var access wire.Access
	if !call.Reads() {
		access.Resources = []wire.Resource{{ARN: t.arn}}
	}
	var instances []*instance
	for _, target := range targets {
		i, ok := a.instanceByID[aws.ToString(target.Id)]
		if !ok || valueOr(target.Port, targetPort) != targetPort {
			return nil, nil, wire.Errorf("InvalidTarget", "The following targets are not valid: '%s'", aws.ToString(target.Id))
		}
		instances = append(instances, i)
	}
	return t, instances, call.Authorize(access)
}

func (a *Account) registerTargets(call *wire.Call, in *elb.RegisterTargetsInput) (*elb.RegisterTargetsOutput, error) {
	t, instances, err := a.permittedTargets(call, in.TargetGroupArn, in.Targets)
	if err != nil {
		return nil, err
	}
	for _, i := range instances {
		if i.state != types.InstanceStateNameRunning {
			return nil, wire.Errorf("InvalidTarget", "The following targets are not in a running state and cannot be registered: '%s'", i.id)
		}
	}
	for _, i := range instances {
		t.register(i)
	}
	return &elb.RegisterTargetsOutput{}, nil
}

func (a *Account) deregisterTargets(call *wire.Call, in *elb.DeregisterTargetsInput) (*elb.DeregisterTargetsOutput, error) {
	t, instances, err := a.permittedTargets(call, in.TargetGroupArn, in.Targets)
	if err != nil {
		return nil, err
	}
	for _, i := range instances {
		a.deregister(t, i)
	}
	return &elb.DeregisterTargetsOutput{}, nil
}

func (a *Account) describeTargetHealth(call *wire.Call, in *elb.DescribeTargetHealthInput) (*elb.DescribeTargetHealthOutput, error) {
	t, instances, err := a.permittedTargets(call, in.TargetGroupArn, in.Targets)
	if err != nil {
		return nil, err
	}
	if len(instances) == 0 {
		instances = slices.SortedFunc(maps.Keys(t.targets), func(x, y *instance) int { return cmp.Compare(x.id, y.id) })
	}
	out := &elb.DescribeTargetHealthOutput{TargetHealthDescriptions: []elbtypes.TargetHealthDescription{}}
	for _, i := range instances {
		out.TargetHealthDescriptions = append(out.TargetHealthDescriptions, elbtypes.TargetHealthDescription{
			Target: &elbtypes.TargetDescription{Id: &i.id, Port: new(int32(targetPort))}, TargetHealth: t.health(i),
		})
	}
	return out, nil
}
