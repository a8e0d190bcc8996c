package standalone

import (
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// An Observation is one reading of a rollout's Macs.
type Observation struct {
	Instances map[fleet.InstanceID]fleet.Instance
	Health    map[fleet.InstanceID]fleet.Health
}

// TurnBackIfFailed has a rollout that has failed undo itself, unless it was told not to.
func (o *Operation) TurnBackIfFailed(now time.Time) {
	if r := o.Standalone; r.Cause != nil && !r.Reversed && !r.Request.NoRollback && o.WindDown == nil {
		r.Reverse(now)
		r.Held = time.Time{}
		o.Say(now, "Rolling back: %s to change back.", fleet.Count(len(r.Due()), "Mac"))
	}
}

// MayBegin reports whether Schedule could begin anything, or end the rollout. If not, the Macs need not be read.
// On the stack the floor does not tell, since a Mac may have left service for a reset.
func (o *Operation) MayBegin(onStack bool, now time.Time) bool {
	r := o.Standalone
	inFlight := len(r.InFlight())
	return inFlight == 0 || o.allowed(now) > 0 && len(r.Due()) > inFlight && (onStack || inFlight < len(r.Present())-r.Floor())
}

// WillChange reports whether the rollout has begun on a Mac, or will as soon as it sees that out of service.
func (o *Operation) WillChange(id fleet.InstanceID, now time.Time) bool {
	r := o.Standalone
	begins := !o.Embedded && o.Phase == operation.PhaseRoll && !r.IsHeld() && !r.Stopping(&o.Header, r.Request.Policy) && o.allowed(now) > 0
	return slices.ContainsFunc(r.Macs, func(mac *Mac) bool { return mac.ID == id && (mac.Relaunch != nil || begins && r.isDue(mac)) })
}

// allowed is how many more relaunches the gate and the Region's limit on loading allow.
func (o *Operation) allowed(now time.Time) int {
	r := o.Standalone
	inFlight, gate := len(r.InFlight()), r.NextGate(&o.Header, r.Request.Policy)
	return min(gate.Quota-(r.Total-len(r.Due()))-inFlight, r.RoomToLoad(r.Request.Policy, inFlight, now))
}

// Schedule picks the Macs to begin on, and gives each a Relaunch with an id from newID. With
// nothing left to do before a gate it passes that, or waits there, or ends the rollout.
func (o *Operation) Schedule(seen Observation, newID func(attempt int) fleet.OperationID, now time.Time) (begun []*Mac, next action.Decision) {
	r := o.Standalone
	o.dropDeparted(seen, now)
	r.NoteHealth(seen.Health, now)
	serving, candidates, byID := 0, []rollout.Candidate(nil), map[fleet.InstanceID]*Mac{}
	for _, mac := range r.Macs {
		serves, free := r.standingOf(mac, seen, now)
		if serves {
			serving++
		}
		// One that is booting, or whose checks were not read, may be serving a moment later.
		down := mac.Drained || seen.Instances[mac.ID].Tags.AsksForReset() || r.IsDown(seen.Health[mac.ID], now)
		if r.isDue(mac) && free && (serves || down) && (!mac.WaitsForHost || len(r.InFlight()) == 0) {
			candidates, byID[mac.ID] = append(candidates, rollout.Candidate{ID: mac.ID, Serves: serves, Keep: r.Floor()}), mac
		}
	}
	// Those that are out of service anyway use the gate's quota first.
	down := slices.DeleteFunc(slices.Clone(candidates), func(c rollout.Candidate) bool { return !seen.Instances[c.ID].Tags.AsksForReset() })
	candidates = append(down, slices.DeleteFunc(candidates, func(c rollout.Candidate) bool { return slices.Contains(down, c) })...)
	admitted := rollout.Admit(candidates, serving)
	for _, id := range admitted[:max(0, min(len(admitted), o.allowed(now)))] {
		mac := byID[id]
		r.Attempts, r.Progressed, mac.WaitsForHost = r.Attempts+1, now, false
		mac.Relaunch = &Relaunch{ID: newID(r.Attempts), Backward: r.backward(), Consent: min(1, r.consentLeft())}
		begun = append(begun, mac)
	}
	if len(r.InFlight()) > 0 {
		return begun, action.Decision{Wake: now.Add(o.Timing.Poll.D())}
	}
	return nil, o.whenIdle(serving, now)
}

// standingOf reports whether a Mac counts as in service, and whether no operation has it.
func (r *Rollout) standingOf(mac *Mac, seen Observation, now time.Time) (serves, free bool) {
	holder := seen.Instances[mac.ID].Tags.Operation()
	free = mac.Relaunch == nil && mac.State != Left && (holder == "" || holder == mac.Last)
	warm := mac.Ended.IsZero() || now.Sub(mac.Ended) >= r.Request.Warmup.D()
	return free && warm && !mac.Drained && !seen.Instances[mac.ID].Tags.AsksForReset() && seen.Instances[mac.ID].State == fleet.Running && seen.Health[mac.ID] == fleet.Passing, free
}

func (r *Rollout) consentLeft() int {
	left := r.Request.MaxNewHosts - len(r.Bought)
	for _, mac := range r.InFlight() {
		left -= mac.Relaunch.Consent
	}
	return max(0, left)
}

// dropDeparted lets go of the Macs that someone else has stopped, parked or terminated.
func (o *Operation) dropDeparted(seen Observation, now time.Time) {
	r := o.Standalone
	for _, mac := range r.Macs {
		instance, listed := seen.Instances[mac.ID]
		if mac.State == Left || mac.State == Failed || mac.Relaunch != nil || listed && instance.State.Up() || now.Sub(mac.Ended) <= fleet.StaleFor {
			continue
		}
		if r.isDue(mac) && !r.Reversed {
			r.Total--
		}
		mac.State = Left
		o.Warn(now, "%s was stopped or terminated by someone else, and is left as it is.", mac.ID)
	}
}

// whenIdle decides for a rollout that has nothing in flight, and could begin nothing.
func (o *Operation) whenIdle(serving int, now time.Time) action.Decision {
	r, poll := o.Standalone, o.Timing.Poll.D()
	gate, due := r.NextGate(&o.Header, r.Request.Policy), r.Due()
	done := r.Total - len(due)
	warming := slices.ContainsFunc(r.Macs, func(mac *Mac) bool { return mac.State == Changed && now.Sub(mac.Ended) < r.Request.Warmup.D() })
	switch {
	case r.Stopping(&o.Header, r.Request.Policy):
		o.Phase = operation.PhaseFinish
	case warming && !r.backward():
		r.Progressed = now
		return action.Decision{Wake: now.Add(poll)}
	case len(due) > 0 && done < gate.Quota:
		return o.waitForRoom(serving, due, now)
	case !r.Pass(&o.Header, gate, done, now):
		if !r.IsHeld() {
			return action.Decision{Wake: fleet.Earlier(r.PausedUntil, now.Add(4*poll))}
		}
	case gate.Last:
		o.Phase = operation.PhaseFinish
	}
	return action.Decision{}
}

// waitForRoom ends the rollout without undoing it if the floor has no room in time: that says nothing against the target.
func (o *Operation) waitForRoom(serving int, due []fleet.InstanceID, now time.Time) action.Decision {
	r, patience := o.Standalone, o.Timing.Timeout.D()
	reason := fleet.Errorf(fleet.NoCapacity, "After %s, %d of the Macs tagged %s are in service, %d must stay so, and none of these could be begun: %s.", o.Timing.Timeout, serving, o.Target, r.Floor(), fleet.List(due)).
		Try("See which are down or busy with %s, or lower %s.", advice.Status, advice.MinHealthy)
	if drained := idsOf(r.macsThat(func(mac *Mac) bool { return mac.Drained })); len(drained) > 0 && len(r.Present())-len(drained) <= r.Floor() {
		reason, patience = rollout.NoRoomAfterSkips(drained, r.Floor()), 0
	}
	switch {
	case now.Sub(r.Progressed) < patience:
		if now.Sub(r.Progressed) <= fleet.StaleFor {
			// A read may be from before the last relaunch ended (I3).
			return action.Decision{Wake: now.Add(o.Timing.Soon())}
		}
		return action.Decision{Wake: now.Add(o.Timing.Poll.D())}
	case r.Reversed:
		r.Fail(&o.Header, reason, now)
	default:
		o.WindDown = reason
	}
	return action.Decision{}
}

// Hold decides for a rollout that waits for approval. It holds nothing meanwhile.
func (o *Operation) Hold(now time.Time) action.Decision {
	r := o.Standalone
	switch {
	case !r.HoldIsOver(&o.Header):
		return r.AwaitApproval(&o.Header, r.Request.Policy, now)
	case r.Cause == nil && o.WindDown == nil:
		r.NextStage(r.Total-len(r.Due()), now)
	}
	r.Held = time.Time{}
	return action.Decision{}
}
