package relaunch

import (
	"fmt"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// longestBuild is how long a retirement waits for a drain. Nobody is waiting for the host.
const longestBuild = 48 * time.Hour

// NewRetirement drafts the end of a member that its group's capacity policy can spare.
func NewRetirement(id fleet.InstanceID, group string) *Operation {
	op, _ := New(operation.KindRetire, Request{Instance: id}, fleet.StackTiming) // The id is EC2's.
	op.StartedBy, op.Timing.DrainTimeout = fmt.Sprintf("the capacity policy of the group %q", group), fleet.Duration(longestBuild)
	return op
}

func (p *planner) retire() {
	if group := p.survey.Group; group != nil {
		p.job.Member, p.job.Final, p.job.Documents = true, true, fleet.DocumentsOf(group.Tags, p.spec.Tags)
		p.job.Route = []operation.Phase{operation.PhaseDrain, operation.PhaseTerminate}
	}
}

const markDrainedTag, markSent = "tag drained", "terminate member"

// Retire decides the next step of ending a member that has been drained, and lowering its group's size by one.
func (o *Operation) Retire(group fleet.Group, now time.Time) action.Decision {
	j := o.Job()
	member, _ := group.Member(j.Current)
	ended := func() { j.Route, j.Changed, j.Terminated = nil, true, true }
	switch {
	case !member.Present():
		ended()
	case j.Marks.Within(markSent, fleet.StaleFor, now):
		// The call has no token, and a second one would lower the size again (G8).
		return action.Decision{Wake: now.Add(o.Timing.Soon())}
	case o.WindDown != nil && (!j.Drained || j.Documents.Undrain != ""):
		j.Abort(o.WindDown, true, now)
	case member.Protected && !j.Drained:
		j.Abort(fleet.Errorf(fleet.Cancelled, "%s has since been protected from scale-in.", j.Current), true, now)
	case j.Drained && !j.Marks.Has(markDrainedTag):
		// Our lifecycle hook would otherwise drain it again.
		j.Marks.Set(markDrainedTag, now)
		return action.Decision{Do: action.SetTags{Resource: string(j.Current), Tags: fleet.Tags{fleet.TagDrained: string(o.ID)}}, Then: func(action.Outcome) {}}
	default:
		j.Marks.Set(markSent, now)
		o.Say(now, "Terminating %s.", j.Current)
		// A drained Mac cannot stay. If its owner has raised the min meanwhile, the group replaces it.
		return action.Decision{Do: action.TerminateMember{Instance: j.Current, Decrement: member.Counts() && group.Desired > group.Min}, Then: func(outcome action.Outcome) {
			switch refusal := outcome.Refusal; {
			case refusal == nil && !outcome.InDoubt:
				ended()
			case refusal != nil && (refusal.Kind == fleet.Forbidden || now.Sub(j.Since) > fleet.SettingLag):
				j.Abort(refusal.Failure(fleet.Failed, string(j.Current)+" could not be terminated"), true, now)
			}
		}}
	}
	return action.Decision{}
}
