package job

import (
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// A HealthDoubt keeps a job from believing the "ok" of before a swap (S8).
type HealthDoubt struct {
	Until time.Time `json:"until,omitzero"`
	// Cleared is set once another status was seen, at ClearedAt. "ok" is new
	// only some time after that, since a later read can show an older state (I3).
	Cleared   bool      `json:"cleared,omitempty"`
	ClearedAt time.Time `json:"clearedAt,omitzero"`
}

func (d *HealthDoubt) observe(health fleet.Health, now time.Time) {
	if !d.Cleared && health != fleet.Passing && health != "" {
		d.Cleared, d.ClearedAt = true, now
	}
}

func (d HealthDoubt) trusts(timing fleet.Timing, now time.Time) bool {
	return d.Cleared && now.Sub(d.ClearedAt) > timing.Lag() || !now.Before(d.Until)
}

// rebootPatience is how long a hung Mac gets to come back from a reboot (I1).
const rebootPatience = 20 * time.Minute

func (r *reconciler) health() action.Decision {
	instance, _ := r.current()
	health := r.seen.Health[r.Current]
	r.Doubt.observe(health, r.now)
	limit := r.timing.BootTimeout.D()
	if r.Hung && !r.Changed {
		limit = min(limit, rebootPatience)
	}
	if health == fleet.Modifying {
		r.awaitModification()
	}
	late := r.elapsed() >= limit && (health != fleet.Passing || instance.State != fleet.Running)
	stopped := instance.State == fleet.Stopped && r.elapsed() > fleet.StaleFor && (r.Changed || !r.OnlyStarts)
	if health == fleet.Impaired || late || stopped || r.Successor() != "" && endedByAWS(instance) && instance.State.Ending() {
		if decision, handled := r.checkHost(late); handled {
			return decision
		}
	}
	switch {
	case r.currentGone():
		return r.lostWhileBooting(instance)
	case r.windDown != nil && r.Strategy == fleet.Surge && !r.Member:
		return r.unhealthy(r.windDown)
	case r.windDown != nil && !r.Changed && r.Hung:
		return r.fail(r.windDown)
	case r.OnlyStarts && !r.Changed && (instance.State == fleet.Stopping || instance.State == fleet.Stopped):
		return r.reroute(RouteOf(fleet.Move)[1:]...)
	case stopped:
		return r.unhealthy(fleet.Errorf(fleet.Unhealthy, "%s stopped instead of coming up.", r.Current))
	case instance.State == fleet.Running && health == fleet.Passing && r.Doubt.trusts(r.timing, r.now):
		r.timeBoot(instance)
		return r.readyCheck(limit)
	case late:
		return r.unhealthy(fleet.Errorf(fleet.Unhealthy, "%s did not pass its status checks within %s on %s.", r.Current, fleet.Span(limit), r.Want.Image))
	}
	r.sayOnce("Waiting for %s to pass its status checks.", r.Current)
	switch {
	case health != fleet.Passing && instance.State == fleet.Running:
		return r.watchStatus(r.Since.Add(limit))
	case health == fleet.Passing && !r.Doubt.Cleared:
		return r.watchStatus(r.Doubt.Until)
	}
	return r.poll()
}

const markModifying = "modifying"

// awaitModification stops the clock for a Mac that is unreachable on purpose (I12).
func (r *reconciler) awaitModification() {
	r.sayOnce("AWS is changing System Integrity Protection or volume ownership on %s, which can take 90 minutes.", r.Current)
	r.Since = r.now
	r.mark(markModifying)
}

// readyCheck runs the ready document until it passes: status checks also pass
// when first-boot set-up has not finished, or has failed (I9).
func (r *reconciler) readyCheck(limit time.Duration) action.Decision {
	inService := func() action.Decision {
		r.Healthy = true
		r.say("%s is in service.", r.Current)
		if instance, _ := r.current(); r.Swap != nil && r.Swap.Task != "" {
			r.Swap.NewRoot = instance.Root.Volume
		}
		return r.next()
	}
	if r.Documents.Ready == "" {
		return inService()
	}
	r.sayOnce("Running %s on %s.", r.Documents.Ready, r.Current)
	ended, decision := r.runDocument(r.Current, "ready", r.Documents.Ready, func(refusal *fleet.Refusal) {
		r.suspend(refusal.Failure(fleet.Unhealthy, "The ready document "+r.Documents.Ready+" could not be run on "+string(r.Current)))
	})
	switch {
	case ended != nil && ended.Succeeded:
		return inService()
	case (ended != nil || decision.Waits()) && r.elapsed() >= limit:
		return r.unhealthy(fleet.Errorf(fleet.Unhealthy, "%s passed its status checks on %s, but not %s within %s.", r.Current, r.Want.Image, r.Documents.Ready, fleet.Span(limit)))
	case ended != nil:
		return r.poll()
	}
	return decision
}

func (r *reconciler) lostWhileBooting(instance fleet.Instance) action.Decision {
	if r.Successor() == "" || r.Member {
		return r.vanished()
	}
	reason := fleet.Errorf(fleet.Unhealthy, "%s was terminated while it booted (%s).", r.Current, instance.StateReason)
	if r.Strategy == fleet.Surge || endedByAWS(instance) && r.Cause == nil && len(r.Rollbacks) > 0 {
		return r.unhealthy(reason)
	}
	// What it was given is still set to outlive it, so a resume can launch another.
	r.Leaving = r.Current
	r.reroute(RouteOf(fleet.Replace)[1:]...)
	return r.suspend(reason)
}

func (r *reconciler) unhealthy(reason *fleet.Error) action.Decision {
	r.say("%s", reason.Message)
	switch {
	case r.Hung && !r.Changed:
		r.say("The reboot did not help; moving it.")
		return r.reroute(RouteOf(fleet.Move)[1:]...)
	case r.Cause != nil:
		return r.fail(reason)
	}
	if reason.Code == fleet.Unhealthy {
		r.FailedImage, r.FailedOn = r.Want.Image, r.Host
	}
	r.Cause = reason
	return r.reroute(operation.PhaseRollBack)
}

// timeBoot notes how long the instance took to pass its status checks, the
// first time that it does. One that was never seen to fail them may have been up for any time.
func (r *reconciler) timeBoot(instance fleet.Instance) {
	into := &r.Measured.Boots
	if r.Swap != nil {
		into = &r.Measured.Swaps
	}
	if took := r.now.Sub(r.bootBegan(instance)); r.Doubt.Cleared && len(*into) == 0 && r.Cause == nil && !r.Stranded && took > 0 && took < 2*r.timing.BootTimeout.D() {
		*into = []fleet.Duration{fleet.Duration(took.Round(time.Second))}
	}
}

// bootBegan is when the instance's swap began, or else when it was launched or started.
func (j *Job) bootBegan(instance fleet.Instance) time.Time {
	if j.Swap != nil {
		return j.Swap.Began
	}
	return instance.Launched
}
