package asg

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// A Batch is what a refresh has decided from one observation.
type Batch struct {
	// Calls are made in order, after the record has been stored.
	Calls []action.Decision
	// Again is set if there is more to do at once; otherwise Next says when.
	Again bool
	Next  action.Decision
	// Claims are the hosts that the refresh is counting on.
	Claims []fleet.HostID
	// Ended are the jobs that were collected, for what can be learned from them.
	Ended []*job.Job
}

// A reconciler works out one Batch.
type reconciler struct {
	*Refresh
	op      *Operation
	seen    Observation
	members map[fleet.InstanceID]fleet.Member
	now     time.Time
	batch   Batch
	// settled is false while the group's size cannot be trusted.
	settled   bool
	mayLaunch bool
}

// Reconcile moves every member of a group as far forward as it can go. mayLaunch is
// false while a launch that found no host could buy one (G2), and it then neither launches nor terminates.
func (r *Refresh) Reconcile(op *Operation, seen Observation, now time.Time, mayLaunch bool) Batch {
	reconciler := r.newReconciler(op, seen, now)
	reconciler.mayLaunch = mayLaunch
	reconciler.reconcile()
	return reconciler.batch
}

func (r *reconciler) reconcile() {
	r.NextRead = nil
	r.NoteHealth(r.seen.Health, r.now)
	r.trackDesiredSize()
	r.collectEndedJobs()
	r.trackNewMembers()
	r.trackResets()
	r.batch.Next = action.Decision{Wake: r.now.Add(r.op.Timing.Poll.D())}
	if r.Cause != nil && !r.Reversed && r.Back != nil {
		r.op.Phase = operation.PhaseRollBack
		return
	}
	r.replaceUnhealthy()
	if r.settled {
		r.schedule()
	} else {
		r.batch.Next = action.Decision{Wake: r.now.Add(r.op.Timing.Soon())}
	}
	if r.protectFromScaleIn(); len(r.batch.Calls) > 0 || r.batch.Again || r.op.Phase != operation.PhaseRoll {
		r.NextRead = nil
	}
}

func (r *Refresh) newReconciler(op *Operation, seen Observation, now time.Time) *reconciler {
	t := &reconciler{Refresh: r, op: op, seen: seen, now: now, members: map[fleet.InstanceID]fleet.Member{}}
	for _, member := range seen.Group.Members {
		t.members[member.ID] = member
	}
	if r.Tasks == nil {
		r.Tasks = map[fleet.InstanceID]*Task{}
	}
	if r.Todo == nil {
		r.Todo = map[fleet.InstanceID]Outdated{}
	}
	if r.Known == nil {
		r.Known = map[fleet.InstanceID]bool{}
	}
	if r.Rebooted == nil {
		r.Rebooted = map[fleet.InstanceID]bool{}
	}
	return t
}

func (r *reconciler) do(decision action.Decision) { r.batch.Calls = append(r.batch.Calls, decision) }

// try makes a call that the next round will make again if it is still needed.
func (r *reconciler) try(call action.Action) {
	r.do(action.Decision{Do: call, Then: func(action.Outcome) {}})
}

func (r *reconciler) say(id fleet.InstanceID, phase operation.Phase, format string, args ...any) {
	r.op.Record(operation.Entry{At: r.now, Phase: phase, Instance: id, Host: r.hostOf(id), Text: fmt.Sprintf(format, args...)})
}

func (r *reconciler) taskIDs() []fleet.InstanceID { return slices.Sorted(maps.Keys(r.Tasks)) }

func (r *reconciler) fail(reason *fleet.Error) { r.Fail(&r.op.Header, reason, r.now) }

// refused fails the refresh if a call on the group is one that it may not make.
// Any other refusal comes of a change by someone else, which the next read will show.
func (r *reconciler) refused(refusal *fleet.Refusal) {
	if refusal.Kind == fleet.Forbidden {
		r.fail(refusal.Failure(fleet.Denied, fmt.Sprintf("The group %q could not be changed", r.Request.Group)))
	}
}
