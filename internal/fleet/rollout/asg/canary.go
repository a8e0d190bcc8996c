package asg

import (
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// launches is what the group is held to launch now.
func (r *Refresh) launches() *fleet.Setup {
	if r.Contained && !r.LaunchingCanary {
		return r.Back
	}
	return r.Aim()
}

// contain keeps the target from all but the canary, or says why that cannot be done.
func (r *Refresh) contain(group fleet.Group) {
	const open = "Whatever else the group launches during the canary gets the target too, since "
	switch {
	case r.Request.Canary == 0:
	case r.Back == nil:
		r.Notes = append(r.Notes, open+"its old image can no longer be launched.")
	case r.Back.LaunchOverrides == nil && len(group.Types) > 0 && !slices.Contains(group.Types, r.Back.Type):
		r.Notes = append(r.Notes, open+"its mixed instances policy no longer has "+r.Back.Type+".")
	default:
		r.Contained = true
	}
}

// isTargetVersion reports whether a template version is one that the refresh gives the group for its target.
func (r *Refresh) isTargetVersion(ref fleet.TemplateRef) bool {
	template := r.Target.Source.Template
	return ref == fleet.NumberedVersion(template, r.Target.Version) || ref == fleet.NumberedVersion(template, r.RatedVersion)
}

// canariesLeft is how many more members may be given the target. Only one that has
// come into service on it counts as done, so a canary that is lost on the way is tried again.
func (r *reconciler) canariesLeft(gate rollout.Gate) int {
	left := gate.Quota - len(r.Changed)
	for _, task := range r.Tasks {
		if task.Ended.IsZero() && task.Purpose != Retiring && task.Job.Aimed != "" {
			left--
		}
	}
	return max(0, left)
}

// vacancies counts the members that the group is about to launch with no further one retired.
func (r *reconciler) vacancies(l *layout) int {
	staying, leaving := 0, 0
	for _, member := range r.seen.Group.Members {
		switch task := r.Tasks[member.ID]; {
		case !member.Counts():
		case task != nil && task.Purpose == Retiring:
			leaving++
		default:
			staying++
		}
	}
	return max(0, min(l.desired-staying, l.zones.Free()+l.zones.Coming()+leaving))
}

// aimLaunches gives a contained group the target for just as long as it takes to launch the canary.
// wanted is how many launches the refresh is about to ask for. It reports whether the template has to change first.
func (r *reconciler) aimLaunches(l *layout, wanted int) (changes bool) {
	if !r.Contained || r.Reversed {
		return false
	}
	// The group makes these launches by itself, as soon as it has the hosts.
	unasked := max(0, min(r.Overrides.Set.Desired-l.counted, l.zones.Free()+l.zones.Coming()))
	launching := l.canaries > 0 && l.zones.Missing() > 0 && wanted+unasked > 0 && unasked <= l.canaries
	if launching == r.LaunchingCanary {
		return false
	}
	r.LaunchingCanary, r.Overrides.Pinned, r.op.Phase = launching, time.Time{}, operation.PhasePrepare
	return true
}

// promote lets the group launch the target, now that a gate has been passed.
func (r *Refresh) promote(op *Operation, now time.Time) {
	if !r.Contained {
		return
	}
	if len(r.Changed) == 0 {
		op.Warn(now, "No member was left to try %s on, so it had no canary.", r.Target.Image)
	}
	r.Contained, r.LaunchingCanary, r.Resurvey = false, false, true
	r.Overrides.Pinned, op.Phase = time.Time{}, operation.PhasePrepare
}

// isOutdated reports whether a member is one to change, by what it runs. A read may be from before its swap (I3).
func (r *Refresh) isOutdated(member fleet.Member, drift fleet.Drift) bool {
	return drift != fleet.NoDrift && len(r.Request.Instances) == 0 && !slices.Contains(slices.Concat(r.Changed, r.Ignored, r.Skipped), member.ID)
}

// AddOutdated takes in the members that have joined on something other than the target, and forgets those that have left.
func (r *Refresh) AddOutdated(op *Operation, survey Survey, now time.Time) {
	todo := r.Todo
	r.aimAt(survey, now, func(member fleet.Member, drift fleet.Drift) bool {
		_, listed := todo[member.ID]
		// One that is still booting is watched into service first.
		task, up := r.Tasks[member.ID], r.Known[member.ID] || member.InService() && survey.Health[member.ID] == fleet.Passing
		return !listed && r.isOutdated(member, drift) && up && (task == nil || task.Purpose == Arriving && !task.Ended.IsZero())
	})
	for id := range r.Todo {
		r.Total, r.Known[id] = r.Total+1, true
	}
	for id, outdated := range todo {
		if member, _ := survey.Group.Member(id); member.Present() || r.Tasks[id] != nil {
			r.Todo[id] = outdated
		} else {
			r.Total--
		}
	}
	r.Hosts.Listed = append(r.Hosts.Listed, r.Supply.Bought...)
	if problem := r.replanSupply(op, survey, now); problem != nil {
		r.Fail(&op.Header, problem, now)
	}
}
