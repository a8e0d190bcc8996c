package account

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

// usualGracePeriod lets a Mac boot before its health counts.
const usualGracePeriod = 20 * time.Minute

// A group is an Auto Scaling group. Its id is its name.
type group struct {
	*resource
	// unpropagated holds the keys of the tags that instances do not get.
	unpropagated map[string]bool
	size         GroupSize
	source       source
	zones        []*zone
	members      []*member
	// suspended holds the reason for each suspended process.
	suspended    map[string]string
	hooks        []*hook
	targetGroups []*targetGroup
	gracePeriod  time.Duration
	protectsNew  bool
	// terminationPolicy is whom its Lambda offers, if it has one (G17).
	terminationPolicy string
	// terminationPolicies were set by a call, and asking is true until their function may be asked again.
	terminationPolicies []string
	asking              bool
	queue               jobQueue
	activities          []*astypes.Activity
	refreshes           []*refresh
	// subnets are set for a group that was made by a call. Others use each zone's own.
	subnets  map[*zone]*subnet
	deleting bool
	// described is set for a copied group.
	described *astypes.AutoScalingGroup

	reaction *transition
	backOff
	// rebalancer was launched ahead of a termination in a fuller zone.
	rebalancer *member

	owner     ownership
	resizedBy actor
	// owed is how many of the launches to come are caused by macwarden's calls.
	owed int
}

// A member is an instance as its group sees it.
type member struct {
	group    *group
	instance *instance
	state    astypes.LifecycleState
	// since is when it went InService.
	since     time.Time
	unhealthy bool
	protected bool
	// ownerProtects is how someone other than macwarden last set protected.
	ownerProtects bool
	// source, imageID and instanceType are as at the launch, whatever happens later (S4).
	source       source
	imageID      string
	instanceType string
	// replacement is what a native refresh is swapping it to.
	replacement source
	actions     []*lifecycleAction
	activity    *astypes.Activity
	rebooting   bool
	// harmedBy is who caused it to be unhealthy, or to leave.
	harmedBy actor
}

func (m *member) leaving() bool { return strings.HasPrefix(string(m.state), "Terminat") }
func (m *member) pending() bool { return strings.HasPrefix(string(m.state), "Pending") }

// counts reports whether the member is part of the group's capacity.
func (m *member) counts() bool {
	return m.pending() || m.replacingRoot() || m.state == astypes.LifecycleStateInService
}

func (m *member) enter(state astypes.LifecycleState) {
	m.group.willChange()
	m.state = state
}

func (g *group) count(matches func(*member) bool) (n int) {
	for _, m := range g.members {
		if matches(m) {
			n++
		}
	}
	return n
}

func (g *group) runs(process string) bool { return g.suspended[process] == "" }

func validationError(format string, args ...any) error {
	return wire.Errorf("ValidationError", format, args...)
}

func (a *Account) admit(g *group, i *instance, from source) *member {
	m := &member{
		group: g, instance: i, state: astypes.LifecycleStatePending, protected: g.protectsNew,
		source: from.pinned(), imageID: i.image.id, instanceType: i.instanceType,
	}
	m.ownerProtects = g.owner.protectsNew
	g.willChange()
	i.willChange()
	g.members, i.member = append(g.members, m), m
	for key, value := range g.tags {
		if !g.unpropagated[key] {
			i.tags[key] = value
		}
	}
	i.tags[groupNameTag] = g.id
	if from.launchConfiguration == "" {
		i.tags["aws:ec2launchtemplate:id"], i.tags["aws:ec2launchtemplate:version"] = from.template.id, m.source.version
	}
	a.auditCanary(m, i.image, true)
	return m
}

func (a *Account) putInService(m *member) {
	g := m.group
	m.enter(astypes.LifecycleStateInService)
	m.since = a.time.Now()
	if g.runs("AddToLoadBalancer") || a.building {
		for _, t := range g.targetGroups {
			t.register(m.instance)
		}
	}
	if m.activity != nil {
		a.finishActivity(g, m.activity, m.instance, "EC2 Instance Launch Successful", nil)
		m.activity = nil
	}
	if !a.building {
		a.time.After(g.gracePeriod, func() { a.wake(g) })
		a.dispatch(g)
		a.wake(g)
	}
}

// dismiss begins a member's termination, which a hook may hold up.
func (a *Account) dismiss(m *member, cause string, by actor) {
	g := m.group
	if m.activity != nil {
		a.finishActivity(g, m.activity, m.instance, "EC2 Instance Launch Unsuccessful", errors.New(cause))
	}
	if m.counts() && by == product {
		g.owed++
	}
	m.dropActions()
	m.enter(astypes.LifecycleStateTerminating)
	m.harmedBy, m.activity = by, a.beginActivity(g, "Terminating EC2 instance: "+m.instance.id, cause)
	for _, t := range g.targetGroups {
		a.deregister(t, m.instance)
	}
	if m.instance.inService && g.hasHook(terminating) {
		a.leaveService(m.instance, Draining, by)
	}
	a.runHooks(m, terminating)
	a.wake(g)
}

func (a *Account) expel(m *member) {
	g := m.group
	g.willChange()
	g.members = slices.DeleteFunc(g.members, func(other *member) bool { return other == m })
	m.instance.member = nil
	a.finishActivity(g, m.activity, m.instance, "EC2 Instance Terminate Successful", nil)
	a.wake(g)
}

// tellGroup is called when an instance's state or health has changed.
func (a *Account) tellGroup(i *instance) {
	m := i.member
	switch {
	case m == nil:
		return
	case m.state == astypes.LifecycleStatePending && i.state == types.InstanceStateNameRunning:
		a.runHooks(m, launching)
	case m.state == astypes.LifecycleStateReplacingRootVolumeProceed && i.swap == nil:
		a.endNativeSwap(m)
	case m.leaving() && len(m.actions) == 0 && i.state == types.InstanceStateNameTerminated:
		a.expel(m)
	case i.up:
		m.rebooting, m.harmedBy = false, m.harmedBy && actor(m.unhealthy || m.leaving())
	}
	a.wake(m.group)
}

// noteReboot lets the group's health check see a reboot (G7).
func (a *Account) noteReboot(i *instance, by actor) {
	if m := i.member; m != nil {
		m.rebooting = true
		a.blame(i, by)
		a.wake(m.group)
	}
}

func (a *Account) blame(i *instance, by actor) {
	if m := i.member; m != nil && !m.leaving() {
		m.harmedBy = by
	}
}

func (a *Account) beginActivity(g *group, description, cause string) *astypes.Activity {
	now := a.time.Now()
	activity := &astypes.Activity{
		ActivityId: new(a.newUUID()), AutoScalingGroupName: &g.id, AutoScalingGroupARN: &g.arn, Description: &description,
		Cause: new("At " + now.Format(time.RFC3339) + " " + cause), StartTime: &now,
		StatusCode: astypes.ScalingActivityStatusCodeInProgress, Progress: new(int32(30)),
	}
	g.activities = append(g.activities, activity)
	return activity
}

// finishActivity publishes detailType unless that is empty. i is nil if no instance came of it.
func (a *Account) finishActivity(g *group, activity *astypes.Activity, i *instance, detailType string, failure error) {
	activity.StatusCode, activity.Progress, activity.EndTime = astypes.ScalingActivityStatusCodeSuccessful, new(int32(100)), new(a.time.Now())
	if failure != nil {
		activity.StatusCode, activity.StatusMessage = astypes.ScalingActivityStatusCodeFailed, new(failure.Error())
	}
	if detailType == "" {
		return
	}
	body := detail{
		"AutoScalingGroupName": g.id, "ActivityId": activity.ActivityId, "StatusCode": activity.StatusCode,
		"StatusMessage": aws.ToString(activity.StatusMessage), "Description": activity.Description, "Cause": activity.Cause,
		"StartTime": activity.StartTime, "EndTime": activity.EndTime, "EC2InstanceId": "",
	}
	resources := []string{g.arn}
	if i != nil {
		body["EC2InstanceId"], resources = i.id, append(resources, i.arn)
	}
	a.emit("aws.autoscaling", detailType, body, resources...)
}

// resize sets those of the three numbers that are not nil. A desired size that
// is not given follows the limits.
func (a *Account) resize(g *group, least, desired, most *int32, by actor) error {
	next := GroupSize{Min: valueOr(least, g.size.Min), Max: valueOr(most, g.size.Max)}
	next.Desired = valueOr(desired, min(max(g.size.Desired, next.Min), next.Max))
	if next.Min < 0 || next.Desired < next.Min || next.Desired > next.Max {
		return validationError("Desired capacity:%d must be between the specified min size:%d and max size:%d", next.Desired, next.Min, next.Max)
	}
	if by == outsider {
		g.owner.noteResize(g.size, next, desired != nil, a.time.Now())
	} else {
		g.owed = max(0, g.owed+int(next.Desired-g.size.Desired))
	}
	if next.Desired != g.size.Desired {
		g.resizedBy = by
	}
	if next != g.size {
		g.willChange()
		g.size = next
		a.recordSize(g)
	}
	a.prompt(g)
	return nil
}

func (a *Account) recordSize(g *group) {
	a.record(Entry{Resource: g.id, Phase: Sized, Detail: fmt.Sprintf("min %d, desired %d, max %d", g.size.Min, g.size.Desired, g.size.Max)})
}

func (a *Account) suspend(g *group, processes []string, by actor) {
	g.willChange()
	for _, process := range processes {
		g.suspended[process] = "User suspended at " + a.time.Now().Format(time.RFC3339)
		if by == outsider && !slices.Contains(g.owner.suspended, process) {
			g.owner.suspended = append(g.owner.suspended, process)
		}
	}
}
