package job

import (
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

const (
	// markCheckHost has the hosts read for the rest of the phase.
	markCheckHost = "ailing"
	// markRecovering is set once AWS was seen to be recovering the instance's host.
	markRecovering = "recovering"
)

// checkHost is for an instance that is not doing well. Before its image takes the
// blame, it looks whether the host is at fault, and deals with that if so. late
// is set once the instance has had all the time that it gets.
func (r *reconciler) checkHost(late bool) (decision action.Decision, handled bool) {
	if r.Host == "" {
		return action.Decision{}, false
	}
	if !r.Marks.Has(markCheckHost) {
		r.mark(markCheckHost)
		return action.Decision{}, true
	}
	switch host, _ := r.seen.Hosts.Find(r.Host); {
	case host.BeingRecovered(r.now) && r.windDown == nil:
		r.sayOnce("%s has failed. AWS is recovering it, and will move %s itself.", host.ID, r.Current)
		r.mark(markRecovering)
		r.Since = r.now
		return r.poll(), true
	case host.Failed(), host.UnderAssessment() && late:
		return r.leaveFailedHost(), true
	}
	return action.Decision{}, false
}

// leaveFailedHost takes the present phase up again on another host.
func (r *reconciler) leaveFailedHost() action.Decision {
	instance, _ := r.current()
	reason := fleet.Errorf(fleet.HostFailed, "%s has failed under %s.", r.Host, r.Current)
	r.sayOnce("%s", reason.Message)
	r.FailedHost, r.Stranded, r.Healthy = r.Host, true, false
	r.noteRoot(instance)
	route := slices.Concat([]operation.Phase{operation.PhaseStop, operation.PhaseFindHost, operation.PhaseStart}, r.Route)
	switch {
	case r.Member:
		// Its group replaces it. That says nothing about the image, unless that had failed already.
		if r.Changed = true; r.Cause == nil {
			r.Cause, r.CalledOff = reason, true
		}
		return r.reroute(operation.PhaseTidy)
	case r.OnlyStarts && !r.Changed && instance.State.Up():
		return r.fail(reason.Then("Move it with: %s %s", advice.On(advice.Relaunch, r.Current), advice.Strategy.To(fleet.Move)))
	case r.Strategy == fleet.Surge:
		r.Leaving, r.Current = r.Current, r.Old.ID
		return r.reroute(slices.Concat([]operation.Phase{operation.PhaseTerminate}, RouteOf(fleet.Surge))...)
	case instance.State.Ending(), instance.State == fleet.Running && instance.Root.Volume == "" && r.MayReplace:
		// A swap that failed may have left it no root to start on.
		r.Strategy, r.Leaving, r.Swap, route = fleet.Replace, r.Current, nil, RouteOf(fleet.Replace)[1:]
	case r.Phase() == operation.PhaseSwap:
		route = slices.Insert(route, 3, operation.PhaseDrain)
	}
	stuck := r.windDown
	if hosts := r.allowedHosts(); stuck == nil && r.noHostCanCome(hosts) && !r.mayBuy() {
		if decision, pending := r.askBudget(hosts); pending {
			return decision
		}
		stuck = reason.Then("%s", r.noHost(hosts))
	}
	r.OnlyStarts = false
	if r.Phase() == operation.PhaseSwap {
		r.restartSwap()
	}
	if r.reroute(route...); stuck != nil {
		return r.suspend(stuck)
	}
	r.warn("%s failed during the change, so %s went on to another host.", r.FailedHost, r.Current)
	return action.Decision{}
}

// restartSwap forgets a task that the host's failure has ended.
func (r *reconciler) restartSwap() {
	if r.Swap != nil {
		r.Swap = &RootSwap{Image: r.Swap.Image, Volume: r.Swap.Volume}
	}
}

// noteRoot finds out from the instance how far a swap got, where its task cannot tell.
func (r *reconciler) noteRoot(instance fleet.Instance) {
	if root := instance.Root.Volume; r.Swap != nil && root != "" {
		r.RootRetired = root != r.Old.Root.Volume
		r.OnEarlierRoot = root == r.EarlierRoot
		r.RootReturned = root == r.Swap.Volume && !r.OnEarlierRoot
	}
}

// allowedHosts are those that the job may use. The one that AWS has allocated in
// place of its own is as good as that.
func (r *reconciler) allowedHosts() fleet.Hosts {
	choice := &r.Want.Hosts
	for _, id := range []fleet.HostID{r.Old.Placement.Host, r.Host} {
		if host, _ := r.seen.Hosts.Find(id); host.Failed() {
			r.FailedHost = id
		}
		if standIn, ok := r.seen.Hosts.StandIn(id); ok && slices.Contains(choice.Listed, id) && !slices.Contains(choice.Listed, standIn.ID) {
			choice.Listed = append(slices.Clone(choice.Listed), standIn.ID)
		}
	}
	return choice.Among(r.seen.Hosts, r.Operation)
}

func (r *reconciler) mayBuy() bool { return r.Search.Purchase.Allowed() && !r.Search.Purchase.Refused }

// askBudget has a failed host replaced within its pool's budget. It is pending
// until each has been answered for.
func (r *reconciler) askBudget(hosts fleet.Hosts) (decision action.Decision, pending bool) {
	const markUndecided = "budget undecided"
	for _, failed := range hosts {
		switch {
		case !failed.Failed() || failed.Pool() == "" || r.Marks.Has(string(failed.ID)):
			continue
		case r.recently(markUndecided):
			return r.poll(), true
		}
		return action.Decision{Do: action.ReplaceHost{Host: failed.ID}, Then: func(outcome action.Outcome) {
			if outcome.InDoubt {
				r.mark(markUndecided)
				return
			}
			if r.mark(string(failed.ID)); outcome.Refusal == nil {
				r.say("%s replaces the failed %s, within the budget of pool %s.", outcome.ID, failed.ID, failed.Pool())
				r.Search.Purchase.Granted, r.Search.Purchase.At = fleet.HostID(outcome.ID), r.now
				r.Want.Hosts.Listed = append(r.Want.Hosts.Listed, fleet.HostID(outcome.ID))
			}
		}}, true
	}
	return action.Decision{}, false
}
