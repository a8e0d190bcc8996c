package rollout

import (
	"math"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// A Stage is the part of a rollout that is under way. Each is a state of the refresh
// state machine, and all of them work on the phase Roll.
type Stage string

// The stages.
const (
	StageCanary     Stage = "Canary"
	StageBake       Stage = "Bake"
	StageCheckpoint Stage = "Checkpoint"
	StageHold       Stage = "Hold"
	StageRoll       Stage = "Roll"
)

// Stages lists every stage.
var Stages = []Stage{StageCanary, StageBake, StageCheckpoint, StageHold, StageRoll}

// A Gate is where a rollout stops to watch: after its canary, at a checkpoint, or at its end.
type Gate struct {
	// Quota is how many instances may be begun before it.
	Quota        int
	Pause        time.Duration
	Canary, Last bool
	// Hold is set if a person has to approve it, after the pause.
	Hold bool
}

const noQuota = math.MaxInt32

// Gate is the nth, from 0, of a rollout of total instances that goes well.
func (p Policy) Gate(n, total int) Gate {
	if p.Canary > 0 {
		if n == 0 {
			return p.canaryGate(total)
		}
		n--
	}
	if n >= len(p.Checkpoints) || p.Checkpoints[n] == 100 {
		if total <= p.Canary {
			// The canary was all of it, and has baked already.
			return Gate{Quota: noQuota, Last: true}
		}
		return Gate{Quota: noQuota, Pause: p.BakeTime.D(), Last: true}
	}
	quota := (total*p.Checkpoints[n] + 99) / 100
	if n == len(p.Checkpoints)-1 {
		// As in a native refresh, a last checkpoint below 100 makes a partial one.
		return Gate{Quota: quota, Pause: p.BakeTime.D(), Last: true}
	}
	if p.Hold {
		return Gate{Quota: quota, Hold: true}
	}
	return Gate{Quota: quota, Pause: p.CheckpointDelay.D()}
}

func (p Policy) canaryGate(total int) Gate {
	gate := Gate{Quota: p.Canary, Pause: p.BakeTime.D(), Canary: true, Hold: p.Hold}
	if p.Canary >= total {
		// A canary that would be everything still stops at the first checkpoint.
		gate.Quota = min(total, p.Gate(1, total).Quota)
	}
	return gate
}

// Reach is how many instances a rollout of some size may have begun on, once it has finished with done.
func (p Policy) Reach(gate Gate, size, done int) int {
	return min(gate.Quota, done+max(1, p.Ceiling(size)-p.Floor(size)))
}

// NextGate is the one that the rollout is heading for. One that has stopped begins nothing, and one that rolls back does not pause.
func (p *Progress) NextGate(op *operation.Header, policy Policy) Gate {
	switch {
	case p.Stopping(op, policy):
		return Gate{Last: true}
	case p.Reversed:
		return Gate{Quota: noQuota, Last: true}
	}
	return policy.Gate(p.Gate, p.Total)
}

// Pass is called while all that a gate's quota allows is in service, of which done have been changed.
// It reports whether the gate's pause is over, and nobody has to approve it.
func (p *Progress) Pass(op *operation.Header, gate Gate, done int, now time.Time) bool {
	if p.PausedUntil.IsZero() && gate.Pause > 0 && p.Total > 0 {
		p.PausedUntil = now.Add(gate.Pause)
		op.Say(now, "%d of %d are done; watching for %s.", done, p.Total, fleet.Span(gate.Pause))
	}
	if now.Before(p.PausedUntil) && gate.Pause > 0 {
		p.Progressed = now
		return false
	}
	// A checkpoint with nothing new behind it, or nothing before it, leaves a person nothing to decide.
	if gate.Hold && !p.isApproved() && done > p.DoneAtLastGate && (gate.Canary || done < p.Total) {
		p.Held = now
		op.Say(now, "%d of %d are done. Waiting for approval.", done, p.Total)
		return false
	}
	if !gate.Last {
		p.NextStage(done, now)
	}
	return true
}

// NextStage leaves the present gate behind.
func (p *Progress) NextStage(done int, now time.Time) {
	p.Gate, p.DoneAtLastGate, p.PausedUntil, p.Held, p.Progressed = p.Gate+1, done, time.Time{}, time.Time{}, now
}

// Stage is where the rollout stands.
func (p *Progress) Stage(policy Policy) Stage {
	switch gate, paused := policy.Gate(p.Gate, p.Total), !p.PausedUntil.IsZero(); {
	case p.Cause != nil:
	case p.IsHeld():
		return StageHold
	case paused && (gate.Canary || gate.Last):
		return StageBake
	case paused:
		return StageCheckpoint
	case gate.Canary:
		return StageCanary
	}
	return StageRoll
}
