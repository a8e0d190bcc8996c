package asg

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// atGate reports whether all that the gate's quota allows is in service, or as much of it as there will be hosts for.
func (r *reconciler) atGate(l *layout) bool {
	unknown := slices.ContainsFunc(r.seen.Group.Members, func(m fleet.Member) bool { return m.Counts() && !r.Known[m.ID] })
	// Uneven zones hold up only the last gate: the members behind an earlier one will even them out.
	whole := l.counted >= l.desired && (!l.gate.Last || !r.unbalanced(l))
	// A group that is short of hosts by its owner's choice is left so. One that we have shrunk is not.
	ownersShortage := r.Overrides.Set.Desired >= l.desired && r.now.Sub(r.LastTerminated) > deadEnd
	// Nor is there anything to wait for once every host that is left has its member.
	noHostLeft := l.zones.Coming() == 0 && (len(r.FailedHosts) > 0 || r.Total == 0)
	return l.work() == 0 && !unknown && (whole || l.zones.Missing() == 0 && (ownersShortage || noHostLeft))
}

// warnOfUnevenZones tells of a move that only a purchase, for which there is no consent, could have spared the group.
func (r *reconciler) warnOfUnevenZones(l *layout) {
	if !r.Aim().OnHost() || !slices.Contains(r.Overrides.Suspended, "AZRebalance") {
		return
	}
	var loads []int
	for _, zone := range r.seen.Group.Zones {
		loads = append(loads, l.zones.At(zone).Load)
	}
	if slices.Max(loads)-slices.Min(loads) > 1 {
		r.op.Warn(r.now, "The group's zones are uneven, for want of hosts. Once it can get a host in the emptiest, it will terminate a member to even them out. That member is drained only if the group has the hook %s.", fleet.TerminateHook)
	}
}

func (r *reconciler) passGate(gate rollout.Gate) {
	if r.Contained && r.Cause == nil {
		// Old members that have come and gone meanwhile are no part of what has been done.
		r.Total = len(r.Changed) + len(r.Todo)
	}
	switch passed := r.Pass(&r.op.Header, gate, r.Total-len(r.Todo), r.now); {
	case !passed && r.IsHeld():
		r.batch.Again = true
	case !passed:
		r.batch.Next.Wake = fleet.Earlier(r.PausedUntil, r.now.Add(4*r.op.Timing.Poll.D()))
	case gate.Last:
		r.op.Phase = operation.PhaseTidy
	default:
		r.batch.Again = true
		r.promote(r.op, r.now)
	}
}

// markDeadEnd is since when no host has been in sight.
const markDeadEnd = "dead end"

// markOutwaiting is set once an undoing has said that it will wait beyond the timeout.
const markOutwaiting = "outwaiting"

// waitForRoom is called when there is work left and nothing in flight.
func (r *reconciler) waitForRoom(l *layout, launching int) {
	coming := l.zones.Coming()
	hosts := r.Hosts.Among(r.seen.Hosts, r.op.ID).That(fleet.Scrubbing, fleet.Settling)
	waited, patience := r.now.Sub(r.Progressed), r.op.Timing.Timeout.D()
	onlyBlocked := len(l.blocked) > 0 && len(l.swaps)+len(l.replacements) == 0 && l.counted >= l.desired
	if onlyBlocked || launching > 0 || coming > 0 || r.Marks[markDeadEnd].Before(r.Progressed) {
		delete(r.Marks, markDeadEnd)
	}
	var reason *fleet.Error
	switch {
	case onlyBlocked:
		reason = fleet.Errorf(fleet.Protected, "%s was still protected from scale-in or in Standby after %s.", fleet.List(l.blocked), r.op.Timing.Timeout).Try("Use %s or refresh, or %s or terminate.", advice.Protected.To(PolicyIgnore), advice.Standby.To(PolicyIgnore))
		r.sayOnce("Waiting for %s to be unprotected, or to leave Standby.", fleet.List(l.blocked))
	case launching > 0:
		reason = fleet.Errorf(fleet.HostTimeout, "The group had launched nothing after %s, although there was room. See why with: aws autoscaling describe-scaling-activities --auto-scaling-group-name %s", r.op.Timing.Timeout, fleet.ShellWord(r.Request.Group))
	case coming > 0:
		if undoing := r.Reversed || r.op.Halt() != nil; undoing && r.buysHosts() && r.Overrides.SizeWithoutPurchase(l.counted).Desired < l.desired && patience < fleet.LongestScrub {
			if patience = fleet.LongestScrub; !r.Marks.Has(markOutwaiting) {
				r.Marks.Set(markOutwaiting, r.now)
				r.op.Say(r.now, "The group cannot have its size back before a host is ready, or its resource group would buy one. Waiting up to %s for that.", fleet.Span(patience))
			}
		}
		reason = fleet.Errorf(fleet.HostTimeout, "No host had come free after %s: %s.", fleet.Span(patience), cmp.Or(hosts.Describe("is"), "their instances have yet to go")).
			Try("To wait longer, run it again with a longer %s.", advice.Timeout)
		if len(hosts.That(fleet.Settling)) > 0 {
			patience += 2 * r.op.Timing.Settle.D()
		}
	default:
		// The hosts may already show a launch that the group does not (I3).
		if !r.Marks.Has(markDeadEnd) {
			r.Marks.Set(markDeadEnd, r.now)
		}
		if r.now.Sub(r.Marks[markDeadEnd]) < 2*fleet.StaleFor {
			return
		}
		patience = min(patience, deadEnd+r.op.Timing.BootTimeout.D())
		reason = fleet.Errorf(fleet.NoCapacity, "The group has %d in service of the %d that must stay so, and no host is left to launch on.", l.serving, l.floor).Try("Allow one with %s, or lower %s.", advice.MaxNewHosts, advice.MinHealthy)
		if l.serving > l.floor {
			reason = fleet.Errorf(fleet.NoCapacity, "No host is left to launch on.").Try("Allow one with %s.", advice.MaxNewHosts)
		}
		if len(r.FailedHosts) > 0 {
			reason.Code, reason.Message = fleet.HostFailed, fleet.List(r.FailedHosts)+" failed. "+reason.Message
		} else if drained := r.skippedAndDrained(); len(drained) > 0 {
			reason, patience = rollout.NoRoomAfterSkips(drained, l.floor), min(patience, r.op.Timing.BootTimeout.D())
		}
	}
	switch {
	case waited >= patience:
		if r.TimeOut(&r.op.Header, r.Request.Policy, reason, l.work()+len(r.Todo) > 0, r.now) {
			r.warnOfUnevenZones(l)
			r.op.Phase = operation.PhaseTidy
		}
	case launching > 0:
	case l.serving < l.counted && waited < fleet.StaleFor:
		// A member that has just passed its checks can read as booting (I3), and would make room for the next.
	case len(hosts.That(fleet.Settling)) > 0:
		for _, host := range hosts.That(fleet.Settling) {
			r.batch.Next.Wake = fleet.Earlier(r.batch.Next.Wake, host.ReadyAt)
		}
		r.putOffRead(l)
	case coming > 0 && !onlyBlocked && len(r.Request.Alarms) == 0:
		if len(hosts) > 0 {
			r.sayOnce("Waiting for a host: %s.", hosts.Describe("is"))
		}
		waiter := fleet.Waiter{Operation: r.op.ID, Choice: r.Hosts}
		r.batch.Next = action.Decision{Await: waiter.Knowing(r.seen.Hosts), Wake: r.now.Add(min(idleLook, patience-waited))}
	}
}

func (r *reconciler) sayOnce(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); len(r.op.Log) == 0 || r.op.Log[len(r.op.Log)-1].Text != text {
		r.op.Say(r.now, "%s", text)
	}
}
