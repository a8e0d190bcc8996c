package account

import (
	"maps"
	"slices"
	"time"

	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

const (
	usualMinHealthy = 90
	// borrowedTag is on a group for as long as macwarden has something to give back to it.
	borrowedTag = "macwarden:borrowed:1"
	// noticeTime is how long macwarden is given to learn of someone else's change.
	noticeTime = 30 * time.Second
	// longestLook is how long a refresh that waits for hosts may go without reading its group.
	longestLook = 10 * time.Minute
	// longestDrain is macwarden's default --drain-timeout, past which a scale-in goes on.
	longestDrain = 4 * time.Hour
)

// ownership is a group as everyone but macwarden has set it: what must be given back.
type ownership struct {
	size GroupSize
	// otherDesired is as right at the end as size.Desired, because no read could tell
	// them apart: a value that was written without changing anything, or the one from
	// before a change that macwarden overwrote unseen.
	otherDesired int32
	// lastChange is the last change of the desired size. It is unseen unless macwarden's last read
	// showed it: one that did can be followed by an older one (I3), which is then what macwarden goes by.
	lastChange desiredChange
	unseen     bool
	// decrements are macwarden's since it last read the group, and decremented is when the last was.
	decrements  int32
	decremented time.Time
	suspended   []string
	protectsNew bool
	minHealthy  int
	// nextMinHealthy was asked for while the operation askedDuring held the group.
	nextMinHealthy int
	askedDuring    string
	// nextCanary was asked for of the next operation, and trial is that of the last.
	nextCanary *Canary
	trial      trial
	policy     *Policy
	// surprised is when the group last changed in a way that macwarden did not cause.
	surprised time.Time
}

type desiredChange struct {
	from int32
	at   time.Time
	// shown and known are the group's and the owner's desired size as macwarden last read them.
	shown, known int32
}

func (o *ownership) noteResize(from, to GroupSize, wroteDesired bool, now time.Time) {
	if to.Min != from.Min {
		o.size.Min = to.Min
	}
	if to.Max != from.Max {
		o.size.Max = to.Max
	}
	if wroteDesired || to.Desired != from.Desired {
		o.otherDesired = to.Desired
	}
	if to.Desired != from.Desired {
		change := desiredChange{from: o.size.Desired, at: now, shown: from.Desired, known: o.size.Desired}
		if o.unseen {
			change.shown, change.known = o.lastChange.shown, o.lastChange.known
		}
		// Back at what macwarden last read, it is as if that had been written unchanged. And the owner's
		// usual number, written just before macwarden's decrements, would read the same as this after them.
		if to.Desired == change.shown || o.decrements > 0 && to.Desired+o.decrements == change.known {
			o.otherDesired = change.known
		}
		// That is so even if the change was read: the watcher's reads show a refresh nothing.
		if last := o.lastChange; to.Desired == last.shown && now.Sub(last.at) <= longestLook {
			o.otherDesired = last.known
		}
		if to.Desired != o.size.Desired {
			o.size.Desired, o.surprised = to.Desired, now
		}
		o.unseen, o.lastChange = true, change
	}
	// The owner's limits apply at once: widening them later brings no size back.
	o.size.Desired = min(max(o.size.Desired, o.size.Min), o.size.Max)
}

// noteScaleIn is called when the group ends a member to reach its desired size. If that is one lower than macwarden last
// read and the member was being drained, no read tells it from an agent that has ended its own instance as it exited (G14).
func (o *ownership) noteScaleIn(drained bool) {
	if drained && o.unseen && o.size.Desired == o.lastChange.shown-1 {
		o.otherDesired = o.lastChange.known
	}
}

// noteDecrement is called when macwarden has lowered the desired size by terminating a member. It reports whether someone
// else changed that size moments before, unread. No later read shows which came first, so what is left may pass for theirs.
func (o *ownership) noteDecrement(left int32, now time.Time) (raced bool) {
	o.decrements, o.decremented = o.decrements+1, now
	if raced = o.unseen && now.Sub(o.lastChange.at) < noticeTime; raced {
		o.otherDesired = left
	}
	return raced
}

// noteRead is called when macwarden reads the group as it was at a moment.
func (o *ownership) noteRead(moment time.Time) {
	o.unseen = moment.Before(o.lastChange.at)
	if !moment.Before(o.decremented) {
		o.decrements = 0
	}
}

// noteOverwrite is called when macwarden sets the desired size. Auto Scaling has no
// conditional write, so a change made since macwarden's last read is lost.
func (o *ownership) noteOverwrite(now time.Time) {
	if o.unseen && now.Sub(o.lastChange.at) < noticeTime {
		o.otherDesired = o.lastChange.from
	}
	o.unseen = false
}

// floor always lets one instance be out, unless 100% was asked for.
func (o *ownership) floor() int {
	desired := int(min(o.size.Desired, o.otherDesired, o.size.Max))
	if o.minHealthy >= 100 {
		return desired
	}
	return min((desired*o.minHealthy+99)/100, desired-1)
}

// SetFloor tells the audit the --min-healthy of a refresh of one of the scenario's groups.
func (a *Account) SetFloor(groupName string, minHealthy int) {
	a.groupByName[groupName].askFloor(minHealthy)
}

// askFloor notes the floor of a refresh that someone has asked for. An operation
// that holds the group keeps its own, so this one counts only for the next.
func (g *group) askFloor(minHealthy int) {
	if g.owner.nextMinHealthy, g.owner.askedDuring = minHealthy, g.tags[operationTag]; g.owner.askedDuring == "" {
		g.owner.minHealthy = minHealthy
	}
}

func (g *group) floor() int {
	if holder := g.tags[operationTag]; g.owner.askedDuring != "" && holder != "" && holder != g.owner.askedDuring {
		g.owner.minHealthy, g.owner.askedDuring = g.owner.nextMinHealthy, ""
	}
	return g.owner.floor()
}

// Floor is the sum of the groups' floors.
func (a *Account) Floor() (floor int) {
	for _, g := range a.groups {
		floor += max(0, g.floor())
	}
	return floor
}

// auditFloor is called when an instance has just left service.
func (a *Account) auditFloor(i *instance, by actor) {
	if i.member == nil || i.member.state == astypes.LifecycleStateStandby {
		return
	}
	g, now := i.member.group, a.time.Now()
	if by == outsider {
		g.owner.surprised = now
	}
	// A Mac that asks for a reset has left service by itself.
	if now.Sub(g.owner.surprised) < noticeTime || i.tags[resetTag] != "" {
		return
	}
	serving := g.count(func(m *member) bool { return m.instance.inService && m.state != astypes.LifecycleStateStandby })
	floor := g.floor()
	if g.sizedByPolicy() && g.tags[operationTag] == "" {
		// Members that are booting or being reset will serve.
		serving, floor = g.count(func(m *member) bool {
			drained := m.instance.drain != nil && m.instance.up && m.instance.tags[resetTag] == ""
			return m.counts() && m.instance != i && !drained
		}), min(floor, g.owner.policy.Min)
	}
	if serving < floor {
		a.violatef("The group %s was pushed down to %d in service, below its floor of %d.", g.id, serving, floor)
	}
}

// auditDrain is called when an instance is about to go down.
func (a *Account) auditDrain(i *instance, phase Phase, by actor) {
	if i.document(drainTag) == "" || !i.up || !i.needsDrain {
		return
	}
	draining := i.drain != nil && i.drain.running()
	// Once a hook holds the instance, the termination goes on if the drain fails or overruns.
	hooked := i.member != nil && i.member.state == astypes.LifecycleStateTerminatingProceed
	if hooked && i.drain != nil && (!draining || a.time.Now().Sub(i.drain.sent) >= longestDrain-noticeTime) {
		return
	}
	if by == product || hooked && draining {
		a.violatef("%s began %s before its drain had ended.", i.id, phase)
	}
}

func (a *Account) auditGroupsAtEnd() {
	for _, g := range a.groups {
		owner := g.owner
		if operation := g.tags[operationTag]; operation != "" {
			a.violatef("%s is still locked by the tag %s=%s.", g.id, operationTag, operation)
		}
		if g.tags[borrowedTag] != "" {
			a.violatef("%s was left with the tag %s.", g.id, borrowedTag)
		}
		if g.size.Desired == owner.otherDesired {
			owner.size.Desired = owner.otherDesired
		}
		// A desired size that only a borrowed min or max allowed cannot outlast the loan.
		owner.size.Desired = min(max(owner.size.Desired, owner.size.Min), owner.size.Max)
		if g.size != owner.size {
			a.violatef("The group %s was left at min, desired and max %v; its owner's are %v.", g.id, g.size, owner.size)
		}
		suspended, owners := slices.Sorted(maps.Keys(g.suspended)), slices.Sorted(slices.Values(owner.suspended))
		if !slices.Equal(suspended, owners) {
			a.violatef("The group %s was left with the suspended processes %v; its owner's are %v.", g.id, suspended, owners)
		}
		if g.protectsNew != owner.protectsNew {
			a.violatef("The scale-in protection for new instances of %s was not given back.", g.id)
		}
		for _, m := range g.members {
			a.auditMemberAtEnd(m)
		}
	}
}

func (a *Account) auditMemberAtEnd(m *member) {
	if m.protected != m.ownerProtects && !m.leaving() {
		a.violatef("The scale-in protection of %s was not given back.", m.instance.id)
	}
	for _, t := range m.group.targetGroups {
		if m.state == astypes.LifecycleStateInService && m.instance.inService && !t.holds(m.instance) && m.group.runs("AddToLoadBalancer") {
			a.violatef("%s was left out of the target group %s.", m.instance.id, t.name)
		}
	}
}

// takenByOtherGroups reports whether a group has no host to be had in a zone, free or scrubbing,
// because of other groups in its resource group. Auto Scaling chose those hosts for them, and macwarden cannot.
func (a *Account) takenByOtherGroups(g *group, z *zone) (taken bool) {
	if g.launchSource().current() == nil {
		return false
	}
	l, err := a.planLaunch(g.launchSource().request(g.subnetIn(z)), outsider)
	if err != nil || l.hostRequest.group == nil {
		return false
	}
	for _, h := range a.hosts {
		switch i := h.occupant; {
		case h.group != l.hostRequest.group || h.zone != z || h.instanceType != l.hostRequest.instanceType || !h.released.IsZero():
		case i == nil || i.ending():
			return false
		case i.member != nil && i.member.group != g:
			taken = true
		}
	}
	return taken
}
