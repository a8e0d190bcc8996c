package asg

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/override"
)

const markReleased = "released for the hold"

// Release decides the next calls of giving a held group back all that it needs to heal and scale.
// It keeps its template, and AZRebalance stays suspended: that would terminate members with no drain (G8).
// It reports whether there is nothing left to give back.
func (r *Refresh) Release(op *Operation, group fleet.Group, now time.Time) (_ Batch, done bool) {
	if r.Marks.Has(markReleased) {
		return Batch{}, true
	}
	t, overrides := r.newReconciler(op, Observation{Group: group}, now), &r.Overrides
	kept := slices.DeleteFunc(slices.Clone(overrides.Suspended), func(process string) bool { return process != "AZRebalance" })
	resume := func(seen TidyObservation) bool {
		return t.resume(seen, slices.DeleteFunc(slices.Clone(overrides.Suspended), func(process string) bool { return slices.Contains(kept, process) }))
	}
	if !t.giveBack(TidyObservation{Group: group}, t.returnSize, t.returnProtection, resume) {
		return t.batch, false
	}
	overrides.Suspended, overrides.Protected, overrides.ProtectsNew, overrides.Surging, overrides.Contested = kept, nil, false, false, false
	maps.DeleteFunc(r.Marks, func(name string, _ time.Time) bool {
		return slices.Contains([]string{"tidy", "size", "protect new", "unprotect new", "processes"}, name) || strings.HasPrefix(name, "healthy/")
	})
	r.Marks.Set(markReleased, now)
	return Batch{}, true
}

// Hold decides what a group that has been released needs while it waits: only that it still launches what it should.
// Once the wait is over it moves the operation on.
func (r *Refresh) Hold(op *Operation, group fleet.Group, now time.Time) Batch {
	t := r.newReconciler(op, Observation{Group: group}, now)
	t.trackDesiredSize()
	switch readable := r.Marks[markReleased].Add(op.Timing.Lag()); {
	case !r.HoldIsOver(&op.Header):
		t.batch.Next = r.AwaitApproval(&op.Header, r.Request.Policy, now)
	case now.Before(readable):
		// What was just given back would pass for the owner's own settings (I3).
		t.batch.Next = action.Decision{Wake: readable}
	default:
		r.endHold(op, group, now)
	}
	return t.batch
}

func (r *Refresh) endHold(op *Operation, group fleet.Group, now time.Time) {
	delete(r.Marks, markReleased)
	if r.Held, r.Progressed = (time.Time{}), now; op.WindDown != nil {
		op.Phase = operation.PhaseTidy
		return
	}
	ours := r.Overrides.Suspended
	r.Overrides.Suspended = slices.DeleteFunc(slices.Clone(override.PausedProcesses), func(p string) bool { return group.SuspendedByOwner(p) && !slices.Contains(ours, p) })
	delete(r.Marks, "suspend")
	if r.Resurvey, op.Phase = true, operation.PhasePrepare; r.Cause == nil {
		r.NextStage(r.Total-len(r.Todo), now)
		r.promote(op, now)
	}
}
