package standalone

import (
	"cmp"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
)

// Follow takes in the record of a Mac's relaunch: what it has logged, and how it has ended if it has.
// A relaunch that has no record was never admitted.
func (o *Operation) Follow(mac *Mac, child *relaunch.Operation, now time.Time) {
	if child == nil {
		mac.Relaunch = nil
		return
	}
	o.Record(child.LogSince(mac.Relaunch.Logged)...)
	mac.Relaunch.Logged = child.Logged
	if child.Running() && child.Breakdowns <= operation.MostBreakdowns {
		return
	}
	r, flight, j := o.Standalone, mac.Relaunch, child.Job()
	mac.Relaunch, mac.Last, mac.Ended, r.Progressed = nil, child.ID, now, now
	summary, reason := child.Summary(), cmp.Or(child.Error, child.WindDown)
	r.Bought = append(r.Bought, summary.NewHosts...)
	r.Idle = slices.DeleteFunc(append(r.Idle, summary.IdleHosts...), func(id fleet.HostID) bool { return id == summary.Host })
	for _, warning := range summary.Warnings {
		o.KeepWarning(warning)
	}
	if j != nil {
		mac.ID, mac.Drained = j.Current, j.Drained && !j.Changed || mac.Drained && !j.Changed
		// One that was called off too late to stop has done its work all the same.
		if j.Changed && j.Healthy && j.Cause == nil {
			o.changed(mac, flight, child, now)
			return
		}
	}
	switch {
	case reason == nil:
		// Someone else has brought it up to date.
		mac.State, r.Total = Current, r.Total-1
	case j != nil && j.Changed && !j.Healthy:
		mac.State = Failed
		o.fail(flight, reason, now)
	case reason.Code == fleet.Cancelled:
		if r.Cause == nil && !flight.Backward || flight.Backward && r.Failure == nil {
			// Unless the rollout is stopping already, that was a person's doing.
			o.BeginWindDown(reason, now)
		}
	case reason.Code == fleet.NoCapacity && j == nil && len(r.InFlight()) > 0:
		mac.WaitsForHost = true
	case (j == nil || !j.Changed) && r.Skip(&o.Header, r.Request.Policy, mac.ID, reason, now):
		if !r.Reversed {
			r.Total--
		}
	default:
		o.fail(flight, reason, now)
	}
}

func (o *Operation) changed(mac *Mac, flight *Relaunch, child *relaunch.Operation, now time.Time) {
	r, j := o.Standalone, child.Job()
	if mac.State = Reverted; !flight.Backward {
		mac.State, mac.Change = Changed, child.ID
	}
	began := now
	switch {
	case j.Strategy == fleet.Swap:
		r.Tally.Swapped++
		if j.Swap != nil {
			began = j.Swap.Began
		}
	case j.Terminated:
		r.Tally.Terminated, r.Tally.Launched = r.Tally.Terminated+1, r.Tally.Launched+1
	}
	r.NoteLoading(r.Request.Policy, began)
	for _, other := range r.Macs {
		other.WaitsForHost = false
	}
}

// fail stops the rollout or its undoing, whichever a relaunch was part of.
func (o *Operation) fail(flight *Relaunch, reason *fleet.Error, now time.Time) {
	r, own := o.Standalone, *reason
	// What the relaunch says it has left alone is not true of the whole.
	if own.Unchanged = false; r.Cause != nil && !flight.Backward {
		// It was part of the rollout that has stopped, and says nothing about the undoing.
		o.Warn(now, "%s", own.Message)
		return
	}
	r.Fail(&o.Header, &own, now)
}

// ToCallOff lists the relaunches that are to begin nothing new, and have yet to be told.
func (o *Operation) ToCallOff() []*Mac {
	r := o.Standalone
	return r.macsThat(func(mac *Mac) bool {
		flight := mac.Relaunch
		return flight != nil && !flight.CalledOff && (r.Halt(&o.Header) != nil || r.Reversed && !flight.Backward)
	})
}
