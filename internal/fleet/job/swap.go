package job

import (
	"fmt"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// swapPatience is how long a swap waits for a state that lets it begin.
const swapPatience = 5 * time.Minute

const (
	markResetAnswered = "reset answered"
	markSwapFailed    = "swap failed"
)

// A RootSwap is a root volume replacement: from Image, from Volume, or with
// neither from the instance's launch state.
type RootSwap struct {
	Image  fleet.ImageID  `json:"image,omitempty"`
	Volume fleet.VolumeID `json:"volume,omitempty"`
	// Token is set while the call may have been made.
	Token string `json:"token,omitempty"`
	Task  string `json:"task,omitempty"`
	// Began is when AWS accepted the task.
	Began time.Time `json:"began,omitzero"`
	// NewRoot is the volume that the instance came up on.
	NewRoot fleet.VolumeID `json:"newRoot,omitempty"`
}

func (s RootSwap) source() string {
	switch {
	case s.Volume != "":
		return "its old root " + string(s.Volume)
	case s.Image != "":
		return string(s.Image)
	}
	return "its launch state"
}

func (j *Job) newRoot() fleet.VolumeID {
	if j.Swap == nil {
		return ""
	}
	return j.Swap.NewRoot
}

func (j *Job) swapsEarlierRootIn() bool { return j.Swap.Volume != "" && j.Swap.Volume == j.EarlierRoot }

func (r *reconciler) swap() action.Decision {
	if r.currentGone() {
		return r.vanished()
	}
	if r.Swap.Task == "" {
		return r.beginSwap()
	}
	r.Doubt.observe(r.seen.Health[r.Current], r.now)
	instance, _ := r.current()
	state, late := r.seen.Swaps[r.Swap.Task], r.elapsed() > r.timing.Timeout.D()
	failed := state == fleet.SwapFailed || state == fleet.SwapFailedDetached
	// Any new root answers the request. Once the Mac is up again, the tag may be a new request.
	if state != fleet.SwapSucceeded && !failed && instance.Tags.AsksForReset() && !r.Marks.Has(markResetAnswered) {
		answered := action.RemoveTags{Resource: string(r.Current), Tags: fleet.Tags{fleet.TagReset: instance.Tags[fleet.TagReset]}}
		return r.call(markResetAnswered, answered, func(*fleet.Refusal) { r.mark(markResetAnswered) })
	}
	if state != fleet.SwapSucceeded && (failed || late || r.seen.Health[r.Current] == fleet.Impaired) {
		if decision, handled := r.checkHost(late); handled {
			return decision
		}
	}
	if state == fleet.SwapFailed && r.Marks.Has(markRecovering) {
		r.Stranded = true
		r.noteRoot(instance)
		r.restartSwap()
		return r.detour(operation.PhaseDrain)
	}
	switch state {
	case fleet.SwapSucceeded:
		r.OnEarlierRoot = r.swapsEarlierRootIn()
		r.RootReturned = r.Swap.Volume != "" && !r.OnEarlierRoot
		r.RootRetired = !r.RootReturned
		r.Doubt.Until = r.now.Add(OldHealthLingers)
		return r.next()
	case fleet.SwapFailed, fleet.SwapFailedDetached:
		// A task can fail after it has exchanged the roots. The next swap may delete the root that it takes
		// off, so only a read that is sure to be from after the failure (I3) may say which that is.
		if !r.Marks.Has(markSwapFailed) {
			r.mark(markSwapFailed)
		}
		if r.Marks.Within(markSwapFailed, r.timing.Lag(), r.now) {
			return r.poll()
		}
		if r.noteRoot(instance); state == fleet.SwapFailedDetached {
			r.RootRetired, r.RootReturned = true, false
		}
		r.Doubt.Until = r.now.Add(OldHealthLingers)
		return r.swapDenied(fleet.Errorf(fleet.IncompatibleImage, "The swap of %s to %s ended as %s (task %s).", r.Current, r.Swap.source(), state, r.Swap.Task), true)
	}
	if late {
		return r.suspend(fleet.Errorf(fleet.HostTimeout, "The swap of %s (task %s) had not ended after %s.", r.Current, r.Swap.Task, r.timing.Timeout))
	}
	if r.Doubt.Cleared && r.seen.Health[r.Current] == fleet.Passing {
		// The Mac is up again, and only its task has yet to say so.
		return r.poll()
	}
	return r.watchStatus(r.Since.Add(r.timing.Timeout.D()))
}

func (r *reconciler) beginSwap() action.Decision {
	patient := r.elapsed() < swapPatience
	if r.Swap.Token == "" {
		if instance, _ := r.current(); r.Stranded {
			r.noteRoot(instance)
		}
		switch {
		case r.Stranded && (r.RootReturned || r.OnEarlierRoot && r.swapsEarlierRootIn()):
			return r.next()
		case r.windDown != nil && !r.Changed:
			return r.fail(r.windDown)
		case patient && r.Swap.Volume != "" && !r.seen.Volumes[r.Swap.Volume].Free(),
			r.Marks.Within("refused", r.timing.Poll.D(), r.now):
			return r.poll()
		}
		r.Swap.Token = r.token("swap")
		r.sayOnce("Swapping the root volume of %s to %s.", r.Current, r.Swap.source())
	}
	untouched, healthy := !r.RootRetired && !r.Terminated && r.Cause == nil && !r.Stranded, r.Healthy
	r.Changed, r.Healthy, r.Doubt = true, false, HealthDoubt{}
	// The owner's roots are never left to AWS to delete: they are the way back. Any
	// other root is one that this job made, and that nobody has used.
	call := action.ReplaceRoot{Token: r.Swap.Token, Instance: r.Current, Image: r.Swap.Image, Volume: r.Swap.Volume, DeleteOld: r.RootRetired && !r.OnEarlierRoot}
	if call.Volume == "" {
		call.InitRate = r.initRate()
	}
	return action.Decision{Do: call, Then: func(outcome action.Outcome) {
		refusal := outcome.Refusal
		if refusal == nil {
			r.Swap.Task, r.Swap.Began = outcome.ID, r.now
			r.Drained = r.Drained && r.Successor() == ""
			return
		}
		r.Swap.Token, r.Changed, r.Healthy = "", !untouched, healthy
		if call.InitRate > 0 && r.dropsRate(refusal) || refusal.Kind == fleet.NotYet && patient {
			r.mark("refused")
			return
		}
		r.swapDenied(refusal.Failure(fleet.IncompatibleImage, fmt.Sprintf("%s cannot be swapped to %s", r.Current, r.Swap.source())), false)
	}}
}

// swapDenied finds another way after a swap that was refused, or that failed
// once it had disturbed the instance (S6).
func (r *reconciler) swapDenied(reason *fleet.Error, disturbed bool) action.Decision {
	reuse := r.Swap.Volume != "" && r.Cause == nil
	inPlace := r.Strategy == fleet.Swap && r.swapsEarlierRootIn()
	r.Swap = nil
	switch {
	case inPlace && r.OrItsImage:
		r.warn("%s The volume is kept, and %s gets a new root from %s.", reason.Message, r.Current, r.Want.Image)
		r.Swap = &RootSwap{Image: r.Want.Image}
		return r.reroute(r.Route...)
	case inPlace && !disturbed:
		return r.fail(reason)
	case reuse && !inPlace:
		r.warn("%s The volume is kept, and %s runs on a new root.", reason.Message, r.Current)
		return r.undrainThen(r.Route[1:]...)
	case r.Cause != nil:
		r.say("%s", reason.Message)
		return r.reroute(operation.PhaseRollBack)
	case r.MayReplace && r.Member && (!disturbed || !r.RootRetired):
		r.say("%s It will be replaced instead.", reason.Message)
		if r.Declined = true; !disturbed {
			return r.reroute(operation.PhaseTidy)
		}
		return r.reroute(operation.PhaseHealth, operation.PhaseTidy)
	case r.MayReplace && r.windDown == nil && !r.Member:
		r.say("%s Replacing it instead.", reason.Message)
		r.Strategy, r.Because = fleet.Replace, "AWS did not carry out the swap"
		return r.reroute(RouteOf(fleet.Replace)[1:]...)
	case disturbed && r.RootRetired:
		r.Cause = reason
		return r.reroute(operation.PhaseRollBack)
	case disturbed:
		r.Cause, r.Rollbacks = reason, nil
		return r.reroute(operation.PhaseHealth, operation.PhaseTidy)
	}
	return r.fail(reason.Then("To terminate it and launch another instead, use %s.", advice.Strategy.To(fleet.Replace)))
}
