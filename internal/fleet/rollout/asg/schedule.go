package asg

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

const (
	// launchPatience is how long a group gets to act on a raise before it is prompted (G3).
	launchPatience = 45 * time.Second
	// idleLook is how often a refresh that only waits for scrubs looks at its group.
	idleLook = 10 * time.Minute
	// deadEnd is how long a refresh waits when nothing that it can see will help it.
	deadEnd = 30 * time.Minute
)

// schedule begins what the floor and the hosts allow, and decides when to look again.
func (r *reconciler) schedule() {
	if r.Stragglers {
		r.Stragglers, r.op.Phase = false, operation.PhaseRollBack
		return
	}
	if r.Resurvey {
		r.batch.Again = true
		return
	}
	l := r.layOut()
	if unprepared := !r.mayLaunch || r.seen.Hosts == nil && r.Aim().OnHost(); unprepared && len(l.replacements)+len(l.surplus)+l.leaving > 0 {
		r.Overrides.MovesMembers, r.batch.Again = true, true
		return
	}
	if r.cancelBelowFloor(l) {
		r.batch.Again = true
		return
	}
	if r.terminateDrained(l) {
		return
	}
	if r.Cause == nil && r.op.WindDown == nil && (r.reachHosts(l.gate) || r.reachHostForDead(l)) {
		r.op.Phase = operation.PhaseAllocate
		return
	}
	launching := r.launch(l)
	if r.op.Phase != operation.PhaseRoll {
		return
	}
	r.begin(l, launching)
	r.passOnResets()
	if r.replaceFailedHosts(l) || r.batch.Again {
		return
	}
	if len(r.Tasks) > 0 {
		if launching == 0 {
			r.putOffRead(l)
		}
		return
	}
	// A host that was just bought may not be listed yet (I3).
	if r.now.Sub(r.Marks["bought"]) < 2*fleet.StaleFor {
		return
	}
	if launching == 0 && r.atGate(l) {
		if l.gate.Last {
			r.warnOfUnevenZones(l)
		}
		r.passGate(l.gate)
		return
	}
	r.waitForRoom(l, launching)
}

// cancelBelowFloor calls off the tasks that have yet to take their member down, when
// others have failed meanwhile and the floor no longer has room for them.
func (r *reconciler) cancelBelowFloor(l *layout) (recalled bool) {
	var serving []fleet.InstanceID
	for _, id := range r.taskIDs() {
		if !r.Tasks[id].untouched() {
			continue
		}
		r.batch.Again = r.batch.Again || r.floorCheckStale(r.op.Timing, r.now)
		if r.members[id].InService() && r.seen.Health[id] == fleet.Passing && !r.Todo[id].Urgent && !slices.Contains(r.LeftDrained, id) && !r.asksForReset(id) {
			serving = append(serving, id)
		}
	}
	for _, id := range rollout.PutBack(serving, l.serving, l.floor) {
		task := r.Tasks[id]
		r.say(id, operation.PhaseRoll, "Putting %s back for now: the group is at its floor.", id)
		recalled = true
		if !task.Job.Deregistered {
			r.leaveAsItIs(id, task.Job)
			continue
		}
		task.Job.Abort(fleet.Errorf(fleet.Cancelled, "The floor has no room for it."), true, r.now)
		task.Job.CalledOff, task.Held = true, false
	}
	r.FloorChecked = r.now
	return recalled
}

// terminateDrained terminates the members whose drain is over. It reports whether it has
// changed the group's size, which then has to be read again.
func (r *reconciler) terminateDrained(l *layout) bool {
	overrides, departed := &r.Overrides, false
	var calls []action.Decision
	least := overrides.Set.Min
	for _, id := range r.taskIDs() {
		task, member := r.Tasks[id], r.members[id]
		if task.Purpose != Retiring || task.Ended.IsZero() || task.Termination != nil || !member.Present() {
			continue
		}
		// With no decrement the group would launch at once, on a host that is not
		// ready. But an owner who keeps putting the size back, or wants more than
		// there are hosts for, is left to have their way.
		owners := overrides.Set.Desired <= l.desired && (overrides.Contested || overrides.Set.Desired == l.desired && l.counted+l.zones.Free() < l.desired)
		vacates := member.Counts() && overrides.Set.Desired >= l.counted
		decrement := vacates && !owners
		if vacates && owners {
			overrides.CountUnfilled(1)
		}
		task.Termination, departed = &Termination{Sent: r.now, Decrement: decrement}, true
		if member.Counts() {
			l.counted--
		}
		if task.Job.Drained {
			calls = append(calls, action.Decision{Do: action.SetTags{Resource: string(id), Tags: fleet.Tags{fleet.TagDrained: string(r.op.ID)}}, Then: func(action.Outcome) {}})
		}
		if decrement {
			if overrides.Set.Desired <= overrides.Set.Min {
				least = overrides.Set.Desired - 1
			}
			r.decrement(-1)
		}
		r.say(id, operation.PhaseTerminate, "Terminating %s.", id)
		calls = append(calls, action.Decision{Do: action.TerminateMember{Instance: id, Decrement: decrement}, Then: func(outcome action.Outcome) {
			if outcome.Refusal != nil {
				r.revertTermination(task)
				r.refused(outcome.Refusal)
				if outcome.Refusal.Kind == fleet.Forbidden {
					r.leaveAsItIs(id, task.Job)
				}
			} else if task.Termination.Certain = !outcome.InDoubt; task.Termination.Certain {
				r.Tally.Terminated++
			}
		}})
	}
	if least < overrides.Set.Min {
		size := overrides.Set
		size.Min = least
		for _, recent := range overrides.Recent {
			overrides.Recent = append(overrides.Recent, fleet.Size{Min: least, Desired: recent.Desired, Max: recent.Max})
		}
		r.do(overrides.Resize(r.Request.Group, size, r.now, r.refused))
	}
	r.batch.Calls = append(r.batch.Calls, calls...)
	if departed {
		r.Progressed, r.LastTerminated, r.batch.Next = r.now, r.now, action.Decision{Wake: r.now.Add(r.op.Timing.Soon())}
	}
	return departed
}

// begin starts as many swaps and retirements as the floor allows.
func (r *reconciler) begin(l *layout, launching int) {
	floor, whole, unmet := l.floor, max(l.floor, l.desired-len(r.skippedAndDrained())), l.zones.Missing()
	// Where every successor can be launched first, going below the owner's size gains no time.
	// Nor does it while they wait for hosts, if the old members are on none that they could use.
	if l.ceiling > l.desired && len(l.swaps) == 0 && (launching >= unmet || !r.Aim().OnHost() || !l.freesHost && l.zones.Free() == 0) {
		floor = whole
	}
	waiting := map[string][]fleet.InstanceID{}
	for _, id := range l.replacements {
		zone := r.zoneOf(r.members[id].Zone)
		waiting[zone] = append(waiting[zone], id)
	}
	swappable := l.swaps[:min(len(l.swaps), max(0, l.roomToLoad-launching))]
	queue := slices.Concat(swappable, l.zones.ByNeed(waiting))
	covering := r.launchesExtra() && (len(l.swaps)+len(l.replacements) > 0 || slices.ContainsFunc(slices.Collect(maps.Values(r.Tasks)), func(task *Task) bool { return task.Purpose == Swapping }))
	surplus := len(queue)
	if !covering {
		queue = append(queue, l.surplus...)
	}
	var candidates []rollout.Candidate
	swaps := map[fleet.InstanceID]bool{}
	for i, id := range queue {
		member := r.members[id]
		candidate := rollout.Candidate{ID: member.ID, Serves: r.serves(member), Keep: floor}
		if i >= surplus {
			candidate.Keep = whole
		}
		if swaps[member.ID] = i < len(swappable); (member.InService() || !swaps[member.ID]) && r.mayGo(member, candidate.Serves) {
			candidates = append(candidates, candidate)
		}
	}
	for _, id := range rollout.Admit(candidates, l.serving) {
		r.start(r.members[id], swaps[id])
	}
}

// mayGo reports whether a member that is not counted as serving really is not.
// One that is booting, or whose checks were not read, may be serving a moment later.
func (r *reconciler) mayGo(member fleet.Member, serves bool) bool {
	if r.Away[member.ID] {
		return false
	}
	// One that has passed its checks can read as booting for a while yet (I3).
	justArrived := r.seen.Health[member.ID] == fleet.Initializing && slices.Contains(r.Changed, member.ID)
	return serves || r.asksForReset(member.ID) || member.Standby() || r.Todo[member.ID].Urgent && !justArrived || r.IsDown(r.seen.Health[member.ID], r.now) ||
		slices.Contains(r.LeftDrained, member.ID) ||
		r.now.Sub(r.Progressed) > r.op.Timing.BootTimeout.D()
}

func (r *reconciler) hostOf(id fleet.InstanceID) fleet.HostID {
	for i := range r.seen.Hosts {
		if slices.Contains(r.seen.Hosts[i].Instances, id) {
			return r.seen.Hosts[i].ID
		}
	}
	return ""
}

func (r *reconciler) start(member fleet.Member, swap bool) {
	outdated := r.Todo[member.ID]
	documents := cmp.Or(outdated.Documents, fleet.DocumentsOf(r.seen.Group.Tags))
	r.Progressed, r.batch.Again = r.now, true
	if !swap {
		r.Tasks[member.ID] = &Task{Purpose: Retiring, Job: r.newJob(member.ID, documents, operation.PhaseDrain)}
		r.Tasks[member.ID].Job.Host = r.hostOf(member.ID)
		return
	}
	route := job.RouteOf(fleet.Swap)
	if len(r.seen.Group.TargetGroups) > 0 {
		route = slices.Insert(route, 1, operation.PhaseDeregister)
	}
	j, facts := r.newJob(member.ID, documents, route...), outdated.Swap
	j.Strategy, j.Aimed, j.Swap, j.Rollbacks = fleet.Swap, j.Want.Image, &job.RootSwap{Image: j.Want.Image}, slices.Clone(facts.Rollbacks)
	j.Old.Image, j.Old.Root, j.Old.RootVolume, j.Back = facts.Image, facts.Root, facts.RootVolume, fleet.Build{Image: facts.Image, Type: j.Want.Type}
	j.DeleteRoot, j.MayReplace, j.TargetGroups = true, r.Request.IsAuto() || r.Reversed, r.seen.Group.TargetGroups
	if j.Quickest = r.Quickest.Swap; !r.Reversed {
		j.InitRate = r.Request.InitRate
	}
	r.Tasks[member.ID], r.Rebooted[member.ID] = &Task{Purpose: Swapping, Job: j, Held: true}, true
}
