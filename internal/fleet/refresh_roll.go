package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// A GroupSight is one reading of a group and what it stands on.
type GroupSight struct {
	Group Group
	// Health is read for every member, and Instances for those that Suspects names.
	Health    map[InstanceID]Health
	Instances map[InstanceID]Instance
	Hosts     Hosts
	// Firing are the request's alarms that are in the ALARM state.
	Firing []string
}

// Suspects lists the instances that have to be read as well: members that are
// new or not running, and strangers on the group's hosts, which may be leaving.
func (r *Refresh) Suspects(seen GroupSight) []InstanceID {
	var ids []InstanceID
	members := map[InstanceID]bool{}
	for _, member := range seen.Group.Members {
		members[member.ID] = true
		if member.Counts() && (seen.Health[member.ID] == "" || !r.Known[member.ID] && r.Tasks[member.ID] == nil) {
			ids = append(ids, member.ID)
		}
	}
	for _, host := range seen.Hosts {
		if host.Readiness == Occupied && r.Hosts.Allows(host.Host) {
			ids = append(ids, slices.DeleteFunc(slices.Clone(host.Instances), func(id InstanceID) bool { return members[id] })...)
		}
	}
	return ids
}

// A Round is what one turn of a refresh has decided.
type Round struct {
	// Calls are made in order, after the record has been stored.
	Calls []Decision
	// Again is set if there is more to do at once; otherwise Next says when.
	Again bool
	Next  Decision
	// Claims are the hosts that the refresh is counting on.
	Claims []HostID
	// Ended are the jobs that were collected, for what can be learned from them.
	Ended []*Job
}

// A roll is one turn of a refresh in the making.
type roll struct {
	*Refresh
	op      *Operation
	seen    GroupSight
	members map[InstanceID]Member
	now     time.Time
	round   Round
	// settled is false while the group's size cannot be trusted.
	settled  bool
	harmless bool
}

// Roll moves every member of a group as far forward as it can go. Unless the
// group is harmless, a launch that found no host could buy one (G2), so it
// neither launches nor terminates.
func (r *Refresh) Roll(op *Operation, seen GroupSight, now time.Time, harmless bool) Round {
	t := r.newRoll(op, seen, now)
	t.harmless = harmless
	t.keepBooks()
	t.collect()
	t.greet()
	if len(seen.Firing) > 0 && r.Cause == nil && op.WindDown == nil {
		t.fail(Errorf(Unhealthy, "The alarm %s is firing.", List(seen.Firing)))
	}
	t.round.Next = Decision{Wake: now.Add(op.Timing.Poll.D())}
	if r.Cause != nil && !r.Reversed && r.Back != nil {
		op.Phase = PhaseRollBack
		return t.round
	}
	t.nurse()
	if t.settled {
		t.schedule()
	} else {
		t.round.Next = Decision{Wake: now.Add(op.Timing.soon())}
	}
	t.shield()
	return t.round
}

func (r *Refresh) newRoll(op *Operation, seen GroupSight, now time.Time) *roll {
	t := &roll{Refresh: r, op: op, seen: seen, now: now, members: map[InstanceID]Member{}}
	for _, member := range seen.Group.Members {
		t.members[member.ID] = member
	}
	if r.Tasks == nil {
		r.Tasks = map[InstanceID]*Task{}
	}
	if r.Todo == nil {
		r.Todo = map[InstanceID]Outdated{}
	}
	if r.Known == nil {
		r.Known = map[InstanceID]bool{}
	}
	return t
}

func (t *roll) do(decision Decision) { t.round.Calls = append(t.round.Calls, decision) }

// try makes a call that the next turn will make again if it is still needed.
func (t *roll) try(action Action) { t.do(Decision{Do: action, Then: func(Outcome) {}}) }

func (t *roll) say(id InstanceID, phase Phase, format string, args ...any) {
	t.op.Record(Entry{At: t.now, Phase: phase, Instance: id, Host: t.hostOf(id), Text: fmt.Sprintf(format, args...)})
}

func (t *roll) taskIDs() []InstanceID { return slices.Sorted(maps.Keys(t.Tasks)) }

// fail stops the rollout or, if that has stopped already, its undoing.
func (t *roll) fail(reason *Error) {
	switch {
	case t.Cause == nil:
		t.Cause, t.Progressed, t.PausedUntil = reason, t.now, time.Time{}
		t.op.Say(t.now, "Stopping the rollout: %s", reason.Message)
	case t.Failure == nil:
		t.Failure = reason
		t.op.Say(t.now, "%s", reason.Message)
	}
}

// refused fails the refresh if a call on the group is one that it may not make.
// Any other refusal comes of a change by someone else, which the next read will show.
func (t *roll) refused(refusal *Refusal) {
	if refusal.Kind == Forbidden {
		t.fail(refusal.Failure(Denied, fmt.Sprintf("The group %q could not be changed", t.Request.Group)))
	}
}

// keepBooks works out which of the changes to the group are ours.
func (t *roll) keepBooks() {
	books, group := &t.Books, t.seen.Group
	doubt := false
	for _, id := range t.taskIDs() {
		task, present := t.Tasks[id], t.members[id].Present()
		switch departure := task.Departure; {
		case departure == nil && !present && task.Purpose != Arriving && task.Job.Drained && group.Desired == books.Set.Desired-1:
			// The agent has ended its own instance as it drained (G14). That is our doing.
			task.Departure = &Departure{Sent: t.now, Decrement: true, Certain: true}
			t.decrement(-1)
		case departure == nil || departure.Certain:
		case !present:
			departure.Certain = true
			t.Tally.Terminated++
		case t.now.Sub(departure.Sent) > staleFor:
			t.undepart(task)
		default:
			doubt = true
		}
	}
	if books.Unsent != nil {
		t.do(books.send(group.Name, t.now, t.refused))
		return
	}
	before := books.Owner.Desired
	t.settled = !doubt && books.reconcile(group.Size, t.now)
	if books.Owner.Desired != before {
		t.op.Say(t.now, "Someone has set the desired size to %d; that is the size to end at.", books.Owner.Desired)
		t.Progressed = t.now
	}
	if group.Template != books.Pin && t.now.Sub(books.Pinned) > staleFor {
		books.Template, books.Retemplated = group.Template, true
		t.op.Warn(t.now, "Someone has given the group version %s of %s. It gets that back at the end; refresh again to roll it out.", group.Template.Version, group.Template.ID)
		t.do(t.pin(t.op, t.now, t.refused))
		t.round.Calls = slices.DeleteFunc(t.round.Calls, func(d Decision) bool { return d.Do == nil })
	}
}

func (t *roll) decrement(by int) {
	size := t.Books.Set
	size.Desired += by
	t.Books.note(size, t.now)
	t.Books.Decrements -= by
}

// undepart takes back a terminate that is now known not to have happened.
func (t *roll) undepart(task *Task) {
	if task.Departure.Decrement {
		t.Books.Set.Desired++
		t.Books.Decrements = max(0, t.Books.Decrements-1)
	}
	task.Departure = nil
}

// collect takes in the jobs that are done, and forgets the members that have gone.
func (t *roll) collect() {
	for _, id := range t.taskIDs() {
		task := t.Tasks[id]
		member, listed := t.members[id]
		if task.Job.Done() && task.Ended.IsZero() {
			task.Ended, t.Progressed = t.now, t.now
			t.round.Ended = append(t.round.Ended, task.Job)
			t.judge(id, task)
		}
		switch {
		case t.Tasks[id] == nil:
		case !member.Present() && task.Purpose == Arriving && t.now.Sub(task.Job.Since) < staleFor:
		case !member.Present() && (task.Job.Done() || task.Held || task.Departure != nil):
			t.seeOff(id, task, member, listed)
		case task.Purpose == Retiring || task.Ended.IsZero():
		case member.State == PendingWait && t.endsHooks():
			t.try(CompleteHook{Group: t.Request.Group, Hook: LaunchHook, Instance: id})
			fallthrough
		default:
			if member.inService() && t.now.Sub(task.Ended) >= t.Request.Warmup.D() {
				delete(t.Tasks, id)
			}
		}
	}
	for _, members := range []map[InstanceID]bool{t.Known, t.Books.Protected} {
		maps.DeleteFunc(members, func(id InstanceID, _ bool) bool { _, listed := t.members[id]; return !listed && t.Tasks[id] == nil })
	}
	maps.DeleteFunc(t.Todo, func(id InstanceID, _ Outdated) bool { return !t.members[id].Present() && t.Tasks[id] == nil })
}

// endsHooks reports whether the refresh completes our hooks for the members
// that it has already drained or checked. Where there is a DNS record to keep,
// that is left to the lifecycle state machine.
func (t *roll) endsHooks() bool { return !t.seen.Group.Tags.Has(TagDNS) }

// seeOff ends the task of a member that is leaving, once no hook of ours holds it.
func (t *roll) seeOff(id InstanceID, task *Task, member Member, listed bool) {
	if departure := task.Departure; departure != nil && t.endsHooks() && listed && member.State != "Terminating:Proceed" {
		if member.State == TerminatingWait {
			t.try(CompleteHook{Group: t.Request.Group, Hook: TerminateHook, Instance: id})
		} else if t.now.Sub(departure.Sent) < staleFor && t.seen.Group.Tags.Has(TagDrain) {
			// A hook may yet take hold of it.
			return
		}
	}
	delete(t.Tasks, id)
	delete(t.Todo, id)
}

// judge acts on the end of a job.
func (t *roll) judge(id InstanceID, task *Task) {
	job, aimed := task.Job, task.Job.Aimed == t.Aim().Image
	for _, warning := range job.Warnings {
		t.op.Warn(t.now, "%s", warning)
	}
	reason := cmp.Or(job.Cause, job.Failure)
	switch {
	case reason == nil && task.Purpose == Retiring:
		return
	case reason == nil && !job.Declined:
		t.arrived(id, task, aimed)
		return
	}
	delete(t.Tasks, id)
	t.Known[id] = true
	broken := !job.Healthy && (job.Changed || task.Purpose == Arriving)
	if outdated := t.Todo[id]; broken || job.Declined {
		t.Todo[id] = Outdated{Documents: outdated.Documents, Urgent: outdated.Urgent || broken}
	}
	switch {
	case reason == nil, job.CalledOff:
	case reason.Code == NotFound:
		// Someone else may end a member. New ones that keep going are another matter.
		if task.Purpose == Arriving && aimed {
			if t.Tally.Lost++; t.Tally.Lost >= 3 || t.now.Sub(job.Began) > t.op.Timing.BootTimeout.D()*9/10 {
				t.fail(Errorf(Unhealthy, "New members on %s, the last of them %s, were terminated before they came into service.", job.Aimed, id))
			}
		}
	case aimed && job.Aimed != "" || task.Purpose == Retiring:
		t.fail(reason)
	}
}

func (t *roll) arrived(id InstanceID, task *Task, aimed bool) {
	t.Known[id] = true
	if task.Purpose == Swapping {
		t.Tally.Swapped++
		delete(t.Todo, id)
	}
	if task.Job.Aimed == t.Target.Image && (task.Purpose == Swapping || t.members[id].Template == pinned(t.Target.Source.Template, t.Target.Version)) {
		t.Changed = append(t.Changed, id)
		aimed = aimed && !t.Reversed
	}
	if !aimed && t.Reversed && !t.Request.NoRollback && task.Job.Aimed != "" {
		// It was on its way when the rollout turned back.
		t.Stragglers = true
	}
}

// greet watches new members into service.
func (t *roll) greet() {
	aim := t.Aim()
	for _, member := range t.seen.Group.Members {
		instance, listed := t.seen.Instances[member.ID]
		if !member.Counts() || t.Known[member.ID] || t.Tasks[member.ID] != nil || !listed {
			continue
		}
		if t.Books.ProtectsNew && member.Protected {
			t.Books.protect(member.ID)
		}
		job := t.newJob(member.ID, DocumentsOf(t.seen.Group.Tags, instance.Tags), PhaseHealth)
		job.Old.Image, job.Want.Image, job.Host = instance.Image, instance.Image, instance.Placement.Host
		switch {
		case member.Template == t.Books.Pin:
			job.Aimed = aim.Image
		case t.Reversed && member.Template == pinned(t.Target.Source.Template, t.Target.Version):
			job.Aimed = t.Target.Image
		case !t.Reversed && len(t.Request.Instances) == 0 && (instance.Image != aim.Image || instance.Type != aim.Type && len(t.seen.Group.Types) == 0 && !t.seen.Group.AnyType):
			// It was launched just before the group was given the target.
			t.Todo[member.ID], t.Known[member.ID] = Outdated{}, true
			t.Total++
			continue
		}
		t.Tasks[member.ID], t.Progressed = &Task{Purpose: Arriving, Job: job}, t.now
		t.Tally.Launched++
		t.op.Record(Entry{At: t.now, Phase: PhaseLaunch, Instance: member.ID, Host: job.Host, Text: fmt.Sprintf("The group has launched %s%s.", member.ID, onHost(job.Host))})
		t.round.Again = true
	}
}

func (t *roll) newJob(id InstanceID, documents Documents, route ...Phase) *Job {
	if documents.Drain == "" {
		route = slices.DeleteFunc(route, func(phase Phase) bool { return phase == PhaseDrain })
	}
	return &Job{
		Operation: t.op.ID, Old: Spec{Instance: Instance{ID: id}}, Current: id, Route: route, Since: t.now, Began: t.now,
		Attempts: t.op.Logged * 100, Want: Build{Image: t.Aim().Image, Type: t.Aim().Type}, Options: Options{Member: true, Documents: documents},
	}
}

// nurse does the work of the health checks that are suspended, in a way that
// waits for hosts: it takes back the verdicts that our own reboots caused (G7),
// and retires the members that have died.
func (t *roll) nurse() {
	failing := map[InstanceID]time.Time{}
	for _, member := range t.seen.Group.Members {
		id := member.ID
		task, health := t.Tasks[id], t.seen.Health[id]
		instance, read := t.seen.Instances[id]
		switch {
		case !member.Counts():
		case member.Unhealthy && health == Passing && t.Rebooted[id] && (task == nil || task.Job.Healthy):
			t.try(MarkHealthy{Instance: id})
		case task != nil || !slices.Contains(t.Books.Suspended, "ReplaceUnhealthy"):
		case read && !instance.State.Up(), member.Unhealthy && !t.Rebooted[id]:
			t.Todo[id] = Outdated{Urgent: true, Documents: t.Todo[id].Documents}
		case health == Impaired && t.Todo[id].Swap == nil:
			if failing[id] = cmp.Or(t.Failing[id], t.now); t.now.Sub(failing[id]) > hungAfter {
				t.Todo[id] = Outdated{Urgent: true, Documents: t.Todo[id].Documents}
			}
		}
	}
	t.Failing = failing
}

// shield protects from scale-in the members that are being swapped and, while
// the group is above its owner's size, all of them: a scaler that writes that
// size again would otherwise take its pick, in the middle of a build.
func (t *roll) shield() {
	var exposed []InstanceID
	for _, member := range t.seen.Group.Members {
		task := t.Tasks[member.ID]
		held := task != nil && task.Held
		switch {
		case held && member.Protected:
			task.Held, t.round.Again = false, true
		case member.inService() && !member.Protected && (held || t.Books.ProtectsNew || t.Books.Surging) && (task == nil || task.Departure == nil):
			t.Books.protect(member.ID)
			exposed = append(exposed, member.ID)
		}
	}
	var calls []Decision
	for batch := range slices.Chunk(exposed, mostProtected) {
		calls = append(calls, Decision{Do: ProtectMembers{Group: t.Request.Group, Members: batch, Protected: true}, Then: func(outcome Outcome) {
			if outcome.Refusal != nil {
				t.refused(outcome.Refusal)
				return
			}
			for _, id := range batch {
				if task := t.Tasks[id]; task != nil {
					task.Held = false
				}
			}
		}})
		t.round.Again = t.round.Again || slices.ContainsFunc(batch, func(id InstanceID) bool { return t.Tasks[id] != nil && t.Tasks[id].Held })
	}
	if t.Books.Surging && !t.seen.Group.ProtectsNew && !t.marked("protect new") {
		t.Books.ProtectsNew = true
		calls = append(calls, t.once("protect new", ProtectNewMembers{Group: t.Request.Group, Protected: true}, t.now, t.refused))
	}
	// Protection comes before any raise of the desired size.
	t.round.Calls = append(calls, t.round.Calls...)
}
