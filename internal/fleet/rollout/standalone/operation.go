package standalone

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// An Operation is a rollout over standalone Macs.
type Operation struct {
	operation.Header
	Standalone *Rollout `json:"standalone"`
}

// LockKey implements operation.Operation. Each Mac is locked by its own relaunch, for as long as that takes.
func (o *Operation) LockKey() string {
	return fmt.Sprintf("by-tag/%s/%s/%.8x", o.Account, o.Region, sha256.Sum256([]byte(o.Target)))
}

// Arguments implements operation.Operation.
func (o *Operation) Arguments() []byte {
	request := o.Standalone.Request
	if request.IsAuto() {
		request.Strategy = ""
	}
	if request.Rollback {
		// Its other settings are filled in by its checks.
		request.Policy = rollout.RollbackPolicy()
	}
	text, _ := json.Marshal(request) // plain data cannot fail
	return text
}

// Resume implements operation.Operation.
func (o *Operation) Resume(now time.Time) {
	o.Standalone.Progressed = now
	for _, mac := range o.Standalone.InFlight() {
		mac.Relaunch.Started = false
	}
	o.Header.Resume(now)
}

// Rollout implements rollout.Operation.
func (o *Operation) Rollout() (*rollout.Progress, rollout.Policy) {
	return &o.Standalone.Progress, o.Standalone.Request.Policy
}

// ObstacleToReversing implements operation.Reversible.
func (o *Operation) ObstacleToReversing() string {
	if o.Standalone.Request.Rollback {
		return "it is a rollback itself"
	}
	return ""
}

// Reverse implements operation.Reversible.
func (o *Operation) Reverse(reason *fleet.Error, now time.Time) {
	switch r := o.Standalone; {
	case o.Phase != operation.PhaseRoll:
		o.BeginWindDown(reason, now)
	case r.Cause == nil:
		r.Request.NoRollback = false
		r.Fail(&o.Header, reason, now)
	}
}

// Result implements operation.Operation.
func (o *Operation) Result() *fleet.Error {
	r := o.Standalone
	reason := cmp.Or(r.Cause, o.WindDown)
	if reason == nil || r.Attempts == 0 {
		return cmp.Or(o.Header.Result(), reason)
	}
	if r.Failure != nil {
		reason = reason.Then("Undoing it did not finish: %s", r.Failure)
	}
	reason = reason.Then("%s", r.standing()).Then("%s", capacity.BillFor(r.Bought))
	for _, mac := range r.InFlight() {
		reason = reason.Then("%s was still being changed. Follow that with: %s", mac.ID, advice.On(advice.Follow, mac.Relaunch.ID))
	}
	return reason
}

func (r *Rollout) rolledBack() bool { return r.Reversed && len(r.In(Changed)) == 0 }

// standing says where the rollout has left the Macs.
func (r *Rollout) standing() advice.Text {
	var parts []string
	for _, part := range []struct {
		state State
		words string
	}{{Changed, "changed"}, {Reverted, "changed back"}, {Outdated, "not changed"}, {Current, "up to date already"}, {Failed, "failed"}, {Left, "gone meanwhile"}} {
		if n := len(r.In(part.state)); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, part.words))
		}
	}
	text := advice.New("Of the %s tagged %s: %s.", fleet.Count(len(r.Macs), "running Mac"), r.Request.Selector(), strings.Join(parts, ", "))
	if r.Tally.Swapped+r.Tally.Terminated > 0 {
		text = advice.New("%s The old roots are kept; see them with: %s", text, advice.ListRoots)
	}
	return text
}

// Summary implements operation.Operation.
func (o *Operation) Summary() operation.Summary {
	s, r := o.Header.Summary(), o.Standalone
	if !r.Planned {
		return s
	}
	s.Strategy, s.Because, s.Image, s.Type, s.NewHosts, s.IdleHosts = r.Strategy, r.Because, r.Image, r.Request.Type, r.Bought, r.Idle
	s.Reverts, s.Refresh = r.Reverts, r.Progress.Summary(&o.Header, r.Request.Policy, len(r.Due()))
	s.Refresh.Tally, s.Refresh.Ignored, s.Refresh.RolledBack = r.Tally, r.Ignored, r.rolledBack()
	if o.Status == operation.StatusSucceeded {
		s.Standing = r.standing()
	}
	return s
}

// ExpectedEnd implements operation.Operation.
func (o *Operation) ExpectedEnd(now time.Time) (end time.Time) {
	if r := o.Standalone; r.Planned {
		end, _ = r.expectedEnd(o.Timing, fleet.UsualDurations(cmp.Or(r.Request.Type, "mac2.metal")), now)
	}
	return end
}

func (r *Rollout) expectedEnd(timing fleet.Timing, usual fleet.Durations, now time.Time) (end time.Time, rounds int) {
	return r.ExpectedEnd(r.Request.Policy, rollout.Work{Size: len(r.Present()), Left: len(r.Due()), Swap: r.Strategy == fleet.Swap}, timing, usual, now)
}

// Forecast is for a rollout that has yet to begin.
func (r *Rollout) Forecast(timing fleet.Timing, seen fleet.Measurements, now time.Time) fleet.Forecast {
	var rounds int
	f := fleet.NewForecast(r.Preview.Type, seen, func(d fleet.Durations) time.Duration {
		var end time.Time
		end, rounds = r.expectedEnd(timing, d, now)
		return end.Sub(now)
	})
	if r.Preview.Undrained < r.Total {
		f.Drains = rounds
	}
	return f
}
