package asg

import (
	"slices"

	"github.com/macwarden/macwarden/internal/fleet/action"
)

// trackDesiredSize works out which of the changes to the group are ours.
func (r *reconciler) trackDesiredSize() {
	overrides, group := &r.Overrides, r.seen.Group
	doubt := false
	for _, id := range r.taskIDs() {
		task, present := r.Tasks[id], r.members[id].Present()
		switch termination := task.Termination; {
		case termination == nil && !present && task.Purpose != Arriving && task.Job.Drained && group.Desired == overrides.Set.Desired-1:
			// The agent has ended its own instance as it drained (G14). That is our doing.
			task.Termination = &Termination{Sent: r.now, Decrement: true, Certain: true}
			r.decrement(-1)
		case termination == nil || termination.Certain:
		case !present:
			termination.Certain = true
			r.Tally.Terminated++
		case !termination.Dated:
			termination.Sent, termination.Dated, doubt = r.now, true, true
		case !group.MayPredate(termination.Sent):
			r.revertTermination(task)
		default:
			doubt = true
		}
	}
	if overrides.Unsent != nil {
		r.do(overrides.Send(group.Name, r.now, r.refused))
		return
	}
	before := overrides.Owner.Desired
	r.settled = !doubt && overrides.Reconcile(group, r.now)
	if overrides.Owner.Desired != before {
		r.op.Say(r.now, "Someone has set the desired size to %d; that is the size to end at.", overrides.Owner.Desired)
		r.Progressed = r.now
	}
	if group.Template != overrides.Pin && !group.MayPredate(overrides.Pinned) {
		overrides.Template, overrides.Retemplated = group.Template, true
		r.op.Warn(r.now, "Someone has given the group version %s of %s. It gets that back at the end; refresh again to roll it out.", group.Template.Version, group.Template.ID)
		r.do(r.pin(r.op, r.now, r.refused))
		r.batch.Calls = slices.DeleteFunc(r.batch.Calls, func(d action.Decision) bool { return d.Do == nil })
	}
}

func (r *reconciler) decrement(by int) {
	size := r.Overrides.Set
	size.Desired += by
	r.Overrides.Expect(size, r.now)
	r.Overrides.Decrements, r.Overrides.Undated = r.Overrides.Decrements-by, true
}

// revertTermination takes back a terminate that is now known not to have happened.
func (r *reconciler) revertTermination(task *Task) {
	if task.Termination.Decrement {
		r.Overrides.Set.Desired++
		r.Overrides.Decrements = max(0, r.Overrides.Decrements-1)
	}
	task.Termination = nil
}
