package account

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

// permittedMembers finds instances of one group. Its name may be nil.
func (a *Account) permittedMembers(call *wire.Call, name *string, ids []string, most int) (*group, []*member, error) {
	if len(ids) < 1 || len(ids) > most {
		return nil, nil, validationError("The number of instance ids must be from 1 to %d.", most)
	}
	var members []*member
	for _, id := range ids {
		i, ok := a.instanceByID[id]
		if !ok || i.member == nil || valueOr(name, i.member.group.id) != i.member.group.id || slices.Contains(members, i.member) {
			return nil, nil, validationError("Instance Id not found - No managed instance found for instance ID: %s", id)
		}
		name, members = &i.member.group.id, append(members, i.member)
	}
	g, err := a.permittedGroup(call, name)
	return g, members, err
}

func requireState(members []*member, states ...astypes.LifecycleState) error {
	for _, m := range members {
		if !slices.Contains(states, m.state) {
			return validationError("The instance %s is not in %v.", m.instance.id, states)
		}
	}
	return nil
}

func (a *Account) setInstanceProtection(call *wire.Call, in *autoscaling.SetInstanceProtectionInput) (*autoscaling.SetInstanceProtectionOutput, error) {
	g, members, err := a.permittedMembers(call, in.AutoScalingGroupName, in.InstanceIds, 50)
	if err = cmp.Or(err, requireState(members, astypes.LifecycleStateInService, astypes.LifecycleStateStandby)); err != nil {
		return nil, err
	}
	g.willChange()
	for _, m := range members {
		if m.protected = aws.ToBool(in.ProtectedFromScaleIn); actorOf(call) == outsider {
			m.ownerProtects = m.protected
		}
	}
	a.wake(g)
	return &autoscaling.SetInstanceProtectionOutput{}, nil
}

func (a *Account) setInstanceHealth(call *wire.Call, in *autoscaling.SetInstanceHealthInput) (*autoscaling.SetInstanceHealthOutput, error) {
	g, members, err := a.permittedMembers(call, nil, text(in.InstanceId), 1)
	if err != nil {
		return nil, err
	}
	m, status := members[0], aws.ToString(in.HealthStatus)
	inGrace := valueOr(in.ShouldRespectGracePeriod, true) && (m.pending() || a.time.Now().Sub(m.since) < g.gracePeriod)
	switch {
	case status != "Healthy" && status != "Unhealthy":
		return nil, validationError("Valid instance health states are: [Healthy, Unhealthy].")
	case m.leaving():
		return nil, validationError("The instance %s is already terminating.", m.instance.id)
	case status == "Healthy" || !inGrace:
		g.willChange()
		if m.unhealthy = status == "Unhealthy"; m.unhealthy {
			m.harmedBy = actorOf(call)
		}
		a.wake(g)
	}
	return &autoscaling.SetInstanceHealthOutput{}, nil
}

// shrink lowers the desired size for members that leave (G8).
func (a *Account) shrink(g *group, by actor, leaving int) error {
	desired := g.size.Desired - int32(leaving)
	var least *int32
	if desired < g.size.Min {
		if a.assume.DecrementRespectsMin || desired < 0 {
			return validationError("Currently, desiredSize equals minSize (%d). Terminating instance without replacement will violate group's min size constraint.", g.size.Min)
		}
		least = &desired
	}
	owed := g.owed
	err := a.resize(g, least, &desired, nil, by)
	if err == nil && by == product && g.owner.noteDecrement(desired, a.time.Now()) {
		g.resizedBy = outsider
	}
	g.owed = owed // As many members leave, so the launches to come are the same.
	return err
}

// terminateMembers has no token: sent again while a hook holds the instance, it
// lowers the desired size again (G8).
func (a *Account) terminateMembers(g *group, members []*member, decrement bool, by actor) ([]astypes.Activity, error) {
	if decrement {
		standby := func(m *member) bool { return m.state == astypes.LifecycleStateStandby }
		if err := a.shrink(g, by, len(slices.DeleteFunc(slices.Clone(members), standby))); err != nil {
			return nil, err
		}
	}
	owed := g.owed
	var activities []astypes.Activity
	for _, m := range members {
		if !m.leaving() {
			a.dismiss(m, "instance "+m.instance.id+" was taken out of service in response to a user request.", by)
		}
		activities = append(activities, *m.activity)
	}
	if decrement {
		g.owed = owed
	}
	return activities, nil
}

func (a *Account) terminateInstanceInAutoScalingGroup(call *wire.Call, in *autoscaling.TerminateInstanceInAutoScalingGroupInput) (*autoscaling.TerminateInstanceInAutoScalingGroupOutput, error) {
	ids := in.InstanceIds
	if (in.InstanceId == nil) == (len(ids) == 0) || len(ids) > 0 && in.AutoScalingGroupName == nil {
		return nil, validationError("Specify either InstanceId, or InstanceIds and AutoScalingGroupName.")
	}
	if in.InstanceId != nil {
		ids = text(in.InstanceId)
	}
	g, members, err := a.permittedMembers(call, in.AutoScalingGroupName, ids, 100)
	if err != nil {
		return nil, err
	}
	defer a.noteSizing(g, call, g.size)
	activities, err := a.terminateMembers(g, members, aws.ToBool(in.ShouldDecrementDesiredCapacity), actorOf(call))
	if err != nil || in.InstanceId == nil {
		return &autoscaling.TerminateInstanceInAutoScalingGroupOutput{Activities: activities}, err
	}
	return &autoscaling.TerminateInstanceInAutoScalingGroupOutput{Activity: &activities[0]}, nil
}

func (a *Account) enterStandby(call *wire.Call, in *autoscaling.EnterStandbyInput) (*autoscaling.EnterStandbyOutput, error) {
	g, members, err := a.permittedMembers(call, in.AutoScalingGroupName, in.InstanceIds, 20)
	if err = cmp.Or(err, requireState(members, astypes.LifecycleStateInService)); err != nil {
		return nil, err
	}
	if aws.ToBool(in.ShouldDecrementDesiredCapacity) {
		if err := a.shrink(g, actorOf(call), len(members)); err != nil {
			return nil, err
		}
	} else if actorOf(call) == product {
		g.owed += len(members)
	}
	out := &autoscaling.EnterStandbyOutput{}
	for _, m := range members {
		m.enter(astypes.LifecycleStateStandby)
		for _, t := range g.targetGroups {
			a.deregister(t, m.instance)
		}
		activity := a.beginActivity(g, "Moving EC2 instance to Standby: "+m.instance.id, "an instance was moved to standby in response to a user request.")
		a.finishActivity(g, activity, m.instance, "", nil)
		out.Activities = append(out.Activities, *activity)
	}
	a.wake(g)
	return out, nil
}

// exitStandby always raises the desired size, so it fails at max (G7).
func (a *Account) exitStandby(call *wire.Call, in *autoscaling.ExitStandbyInput) (*autoscaling.ExitStandbyOutput, error) {
	g, members, err := a.permittedMembers(call, in.AutoScalingGroupName, in.InstanceIds, 20)
	if err = cmp.Or(err, requireState(members, astypes.LifecycleStateStandby)); err != nil {
		return nil, err
	}
	if err := a.resize(g, nil, new(g.size.Desired+int32(len(members))), nil, actorOf(call)); err != nil {
		return nil, err
	}
	out := &autoscaling.ExitStandbyOutput{}
	for _, m := range members {
		m.enter(astypes.LifecycleStatePending)
		m.activity = a.beginActivity(g, "Moving EC2 instance out of Standby: "+m.instance.id, "an instance was moved out of standby in response to a user request.")
		out.Activities = append(out.Activities, *m.activity)
		a.runHooks(m, launching)
	}
	return out, nil
}
