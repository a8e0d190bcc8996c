package asg

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// collectEndedJobs takes in the jobs that are done, and forgets the members that have gone.
func (r *reconciler) collectEndedJobs() {
	for _, id := range r.taskIDs() {
		task := r.Tasks[id]
		member, listed := r.members[id]
		if task.Job.Done() && task.Ended.IsZero() {
			task.Ended, r.Progressed = r.now, r.now
			r.batch.Ended = append(r.batch.Ended, task.Job)
			r.Quickest.note(task.Job)
			r.jobEnded(id, task)
		}
		switch {
		case r.Tasks[id] == nil:
		case !member.Present() && task.Purpose == Arriving && r.now.Sub(task.Job.Since) < fleet.StaleFor:
		case !member.Present() && (task.Job.Done() || task.Held || task.Termination != nil):
			r.finishLeaving(id, task, member, listed)
		case task.Purpose == Retiring || task.Ended.IsZero():
		case member.State == fleet.PendingWait && r.endsHooks():
			r.try(action.CompleteHook{Group: r.Request.Group, Hook: fleet.LaunchHook, Instance: id})
			fallthrough
		default:
			if member.InService() && r.now.Sub(task.Ended) >= r.Request.Warmup.D() {
				delete(r.Tasks, id)
			}
		}
	}
	for _, members := range []map[fleet.InstanceID]bool{r.Known, r.Overrides.Protected} {
		maps.DeleteFunc(members, func(id fleet.InstanceID, _ bool) bool {
			_, listed := r.members[id]
			return !listed && r.Tasks[id] == nil
		})
	}
	maps.DeleteFunc(r.Todo, func(id fleet.InstanceID, _ Outdated) bool { return !r.members[id].Present() && r.Tasks[id] == nil })
}

// endsHooks reports whether the refresh completes our hooks for the members
// that it has already drained or checked. Where there is a DNS record or an address to keep,
// that is left to the lifecycle state machine.
func (r *reconciler) endsHooks() bool {
	return !r.seen.Group.Tags.Has(fleet.TagDNS) && !r.seen.Group.Tags.Has(fleet.TagAddresses)
}

// finishLeaving ends the task of a member that is leaving, once no hook of ours holds it.
func (r *reconciler) finishLeaving(id fleet.InstanceID, task *Task, member fleet.Member, listed bool) {
	if termination := task.Termination; termination != nil && r.endsHooks() && listed && member.State != "Terminating:Proceed" {
		if member.State == fleet.TerminatingWait {
			r.try(action.CompleteHook{Group: r.Request.Group, Hook: fleet.TerminateHook, Instance: id})
		} else if r.now.Sub(termination.Sent) < fleet.StaleFor && r.seen.Group.Tags.Has(fleet.TagDrain) {
			// A hook may yet take hold of it.
			return
		}
	}
	delete(r.Tasks, id)
	delete(r.Todo, id)
	r.JustLeft = append(r.JustLeft[max(0, len(r.JustLeft)-rollout.MostStarts):], id)
}

// jobEnded acts on the end of a job.
func (r *reconciler) jobEnded(id fleet.InstanceID, task *Task) {
	job, aimed := task.Job, task.Job.Aimed == r.Aim().Image
	for _, warning := range job.Warnings {
		r.op.KeepWarning(warning)
	}
	reason := cmp.Or(job.Cause, job.Failure)
	r.SwapDeclined = r.SwapDeclined || r.Contained && reason == nil && job.Declined
	switch {
	case reason == nil && task.Purpose == Retiring:
		return
	case reason == nil && job.Declined && job.Drained && !job.Changed:
		// It is out of service already, and is not to be drained twice.
		task.Purpose, r.Todo[id] = Retiring, Outdated{Documents: job.Documents}
		return
	case reason == nil && !job.Declined:
		r.arrived(id, task, aimed)
		return
	}
	r.leaveAsItIs(id, job)
	if reason != nil && !job.Changed && task.Purpose != Arriving && r.Skip(&r.op.Header, r.Request.Policy, id, reason, r.now) {
		if _, outdated := r.Todo[id]; outdated && !r.Reversed {
			r.Total--
		}
		delete(r.Todo, id)
		return
	}
	broken := !job.Healthy && (job.Changed || task.Purpose == Arriving)
	if outdated := r.Todo[id]; broken || job.Declined {
		r.Todo[id] = Outdated{Documents: outdated.Documents, Urgent: outdated.Urgent || broken}
	}
	switch {
	case reason == nil, job.CalledOff:
	case r.Cause != nil && r.Back != nil && (!r.Reversed || job.Began.Before(r.Marks[markReversed])):
		// It was part of the rollout that has stopped, and says nothing about the undoing.
	case reason.Code == fleet.NotFound:
		// Someone else may end a member. New ones that keep going are another matter.
		if task.Purpose == Arriving && aimed {
			if r.Tally.Lost++; r.Tally.Lost >= 3 || r.now.Sub(job.Began) > r.op.Timing.BootTimeout.D()*9/10 {
				r.fail(fleet.Errorf(fleet.Unhealthy, "New members on %s, the last of them %s, were terminated before they came into service.", job.Aimed, id))
			}
		}
	case aimed && job.Aimed != "" || task.Purpose == Retiring:
		r.fail(reason)
	}
}

// leaveAsItIs ends the task of a member that has not become what it was to.
func (r *reconciler) leaveAsItIs(id fleet.InstanceID, job *job.Job) {
	delete(r.Tasks, id)
	r.Known[id] = true
	if job.Drained && !job.Changed {
		r.LeftDrained = append(r.LeftDrained, id)
	}
}

func (r *reconciler) arrived(id fleet.InstanceID, task *Task, aimed bool) {
	r.Known[id], r.Resurvey = true, r.Resurvey || task.Outdated && !r.Reversed
	if began := task.Job.Began; aimed && task.Job.Aimed != "" {
		if task.Job.Swap != nil {
			began = task.Job.Swap.Began
		}
		r.NoteLoading(r.Request.Policy, began)
	}
	if task.Purpose == Swapping {
		r.Tally.Swapped++
		r.LeftDrained = slices.DeleteFunc(r.LeftDrained, func(other fleet.InstanceID) bool { return other == id })
		delete(r.Todo, id)
	}
	if task.Job.Aimed == r.Target.Image && (task.Purpose == Swapping || r.isTargetVersion(r.members[id].Template)) {
		r.Changed = append(r.Changed, id)
		aimed = aimed && !r.Reversed
	}
	if !aimed && r.Reversed && !r.Request.NoRollback && task.Job.Aimed != "" {
		// It was on its way when the rollout turned back.
		r.Stragglers = true
	}
}

// trackNewMembers watches new members into service.
func (r *reconciler) trackNewMembers() {
	aim := r.Aim()
	for _, member := range r.seen.Group.Members {
		instance, listed := r.seen.Instances[member.ID]
		if !member.Counts() || r.Known[member.ID] || r.Tasks[member.ID] != nil || !listed {
			continue
		}
		if r.Overrides.ProtectsNew && member.Protected {
			r.Overrides.Protect(member.ID)
		}
		job := r.newJob(member.ID, fleet.DocumentsOf(r.seen.Group.Tags, instance.Tags), operation.PhaseHealth)
		job.Old.Image, job.Want.Image, job.Host, job.Quickest = instance.Image, instance.Image, instance.Placement.Host, r.Quickest.Boot
		task := &Task{Purpose: Arriving, Job: job}
		runs := func(setup *fleet.Setup) bool {
			return instance.Image == setup.Image && setup.Takes(r.seen.Group, instance.Type)
		}
		switch {
		case !r.Contained && member.Template == r.Overrides.Pin && (runs(aim) || aim.LaunchOverrides == nil):
			job.Aimed = aim.Image
		case (r.Reversed || r.Contained) && r.isTargetVersion(member.Template) && (runs(&r.Target) || r.Target.LaunchOverrides == nil):
			job.Aimed = r.Target.Image
		case r.Reversed && member.Template == r.Overrides.Pin:
			job.Aimed = aim.Image
		default:
			// It was launched during the canary, or just before the group was given the target.
			task.Outdated = !r.Reversed && !r.Request.Restore
		}
		r.Tasks[member.ID], r.Progressed = task, r.now
		r.Tally.Launched++
		r.Overrides.CountUnfilled(-1)
		r.op.Record(operation.Entry{At: r.now, Phase: operation.PhaseLaunch, Instance: member.ID, Host: job.Host, Text: fmt.Sprintf("The group has launched %s%s.", member.ID, fleet.OnHostPhrase(job.Host))})
		r.batch.Again = true
	}
}

func (r *reconciler) newJob(id fleet.InstanceID, documents fleet.Documents, route ...operation.Phase) *job.Job {
	if documents.Drain == "" {
		route = slices.DeleteFunc(route, func(phase operation.Phase) bool { return phase == operation.PhaseDrain })
	}
	return &job.Job{
		Operation: r.op.ID, Old: fleet.Spec{Instance: fleet.Instance{ID: id}}, Current: id, Route: route, Since: r.now, Began: r.now,
		Attempts: r.op.Logged * 100, Want: fleet.Build{Image: r.Aim().Image, Type: r.Aim().Type}, Options: job.Options{Member: true, Undoes: r.op.Halt() != nil, Documents: documents},
	}
}

// replaceUnhealthy does the work of the health checks that are suspended, in a way that
// waits for hosts: it takes back the verdicts that our own reboots caused (G7),
// and retires the members that have died.
func (r *reconciler) replaceUnhealthy() {
	failing, downWithHost := map[fleet.InstanceID]time.Time{}, map[fleet.InstanceID]bool{}
	for _, host := range r.seen.Hosts.Where(fleet.HostView.Failed) {
		if !slices.Contains(r.FailedHosts, host.ID) && (r.Hosts.Allows(host.Host) || slices.Contains(r.Supply.Old, host.ID)) {
			r.FailedHosts = append(r.FailedHosts, host.ID)
			r.op.Record(operation.Entry{At: r.now, Phase: operation.PhaseRoll, Host: host.ID, Text: string(host.ID) + " has failed."})
		}
		for _, id := range host.Instances {
			// A Mac can go on running on a host that has failed (H16).
			downWithHost[id] = r.seen.Health[id] == fleet.Impaired
		}
	}
	for _, host := range r.seen.Hosts {
		for _, id := range host.Instances {
			// AWS is seeing to it (H15).
			if host.BeingRecovered(r.now) {
				delete(r.Failing, id)
			}
		}
	}
	for _, member := range r.seen.Group.Members {
		id := member.ID
		task, health := r.Tasks[id], r.seen.Health[id]
		instance, read := r.seen.Instances[id]
		switch {
		case !member.Counts(), r.Away[id]:
		case health == fleet.Modifying:
			// It will serve again when AWS has done with it (I12), and the refresh waits for that.
			r.Progressed = r.now
		case member.Unhealthy && health == fleet.Passing && r.Rebooted[id] && (task == nil || task.Job.Healthy):
			r.try(action.MarkHealthy{Instance: id})
		case task != nil || !slices.Contains(r.Overrides.Suspended, "ReplaceUnhealthy"):
		case downWithHost[id], read && !instance.State.Up(), member.Unhealthy && !r.Rebooted[id]:
			r.Todo[id] = Outdated{Urgent: true, Documents: r.Todo[id].Documents}
		case health == fleet.Impaired && r.Todo[id].Swap == nil:
			if failing[id] = cmp.Or(r.Failing[id], r.now); r.now.Sub(failing[id]) > fleet.HungAfter {
				r.Todo[id] = Outdated{Urgent: true, Documents: r.Todo[id].Documents}
			}
		}
	}
	r.Failing = failing
}
