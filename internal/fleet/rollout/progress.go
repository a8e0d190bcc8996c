package rollout

import (
	"cmp"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// Progress is how far a rollout has come, and which way it is going.
type Progress struct {
	// Modified is when AWS was last seen to be changing a setting of one of the Macs (I12).
	Modified time.Time `json:"modified,omitzero"`
	// Total counts the instances that are to be changed.
	Total int `json:"total,omitempty"`
	// Gate counts the gates that have been passed, and PausedUntil is when the pause at the next one ends.
	Gate        int       `json:"gate,omitempty"`
	PausedUntil time.Time `json:"pausedUntil,omitzero"`
	// DoneAtLastGate counts the instances that had been changed when that was passed.
	DoneAtLastGate int `json:"doneAtLastGate,omitempty"`
	// Held is since when it has waited for approval, and Approved counts the gates up to the last that was approved.
	Held     time.Time `json:"held,omitzero"`
	Approved int       `json:"approved,omitempty"`
	// Announced counts the gates up to the last at which people were told that it waits.
	Announced int `json:"announced,omitempty"`
	// Skipped are the instances that are left as they were, because their drains failed.
	Skipped []fleet.InstanceID `json:"skipped,omitempty"`
	// Loading holds until when the roots of changed instances may go on loading at the InitRate, and ImageGiB their size.
	Loading  []time.Time `json:"loading,omitempty"`
	ImageGiB int32       `json:"imageGiB,omitempty"`
	// Reverts is the rollout that a rollback undoes.
	Reverts fleet.OperationID `json:"reverts,omitempty"`
	// Progressed is when anything last moved; the timeout runs from there.
	Progressed time.Time `json:"progressed,omitzero"`
	// Cause is why the rollout stopped. Reversed is set once it is being undone, and Failure is why that stopped too.
	Cause    *fleet.Error `json:"cause,omitempty"`
	Reversed bool         `json:"reversed,omitempty"`
	Failure  *fleet.Error `json:"failure,omitempty"`
}

// Fail stops the rollout or, if that has stopped already, its undoing.
func (p *Progress) Fail(op *operation.Header, reason *fleet.Error, now time.Time) {
	switch {
	case p.Cause == nil:
		p.Cause, p.Progressed, p.PausedUntil = reason, now, time.Time{}
		op.Say(now, "Stopping the rollout: %s", reason.Message)
	case p.Failure == nil:
		p.Failure = reason
		op.Say(now, "%s", reason.Message)
	}
}

// CheckAlarms stops a rollout that is going forward if any of its alarms is firing.
func (p *Progress) CheckAlarms(op *operation.Header, firing []string, now time.Time) {
	if len(firing) > 0 && p.Cause == nil && op.WindDown == nil {
		p.Fail(op, fleet.Errorf(fleet.Unhealthy, "The alarm %s is firing.", fleet.List(firing)), now)
	}
}

// Reverse turns the rollout towards what the instances ran before.
func (p *Progress) Reverse(now time.Time) {
	p.Reversed, p.Progressed, p.PausedUntil = true, now, time.Time{}
}

// AimFails reports whether what a new instance would get is known to fail.
func (p *Progress) AimFails() bool { return p.Failure != nil || p.Cause != nil && !p.Reversed }

// Halt is why jobs that have changed nothing yet are to be called off, if they are.
func (p *Progress) Halt(op *operation.Header) *fleet.Error {
	if p.Cause != nil && p.AimFails() {
		return cmp.Or(op.WindDown, p.Cause)
	}
	return op.WindDown
}

// Stopping reports whether nothing more is to be begun, in either direction.
func (p *Progress) Stopping(op *operation.Header, policy Policy) bool {
	return p.Halt(op) != nil || p.Reversed && policy.NoRollback
}

// TimeOut answers a wait that has run out, and reports whether the rollout is over. If it is not, it is to be rolled back.
func (p *Progress) TimeOut(op *operation.Header, policy Policy, reason *fleet.Error, workLeft bool, now time.Time) (over bool) {
	switch {
	case p.Stopping(op, policy):
	case (reason.Code == fleet.HostFailed || reason.Code == fleet.DrainFailed) && p.Cause == nil:
		// That says nothing against the target, and a rollback would find no more room.
		op.WindDown = reason
	default:
		// If every instance is as it should be, a rollback would only need more hosts.
		p.Fail(op, reason, now)
		return !workLeft
	}
	return true
}

// Skip leaves an instance whose job has failed as it was, if that is for its drain and the policy has room for one more.
func (p *Progress) Skip(op *operation.Header, policy Policy, id fleet.InstanceID, reason *fleet.Error, now time.Time) (skipped bool) {
	if reason.Code != fleet.DrainFailed || len(p.Skipped) >= policy.Tolerate {
		return false
	}
	p.Skipped = append(p.Skipped, id)
	op.Warn(now, "%s is left as it was, because its drain failed. %s", id, reason.Message)
	return true
}

// NoRoomAfterSkips is why a rollout ends when instances that it has skipped, and could not undrain, keep it at its floor.
func NoRoomAfterSkips(drained []fleet.InstanceID, floor int) *fleet.Error {
	return fleet.Errorf(fleet.DrainFailed, "After a failed drain, %s cannot be counted as in service, and the floor of %d has no room for the next.", fleet.List(drained), floor).
		Try("Name a document that undoes a drain in the tag %s, or lower %s.", fleet.TagUndrain, advice.MinHealthy)
}

// Summary is the part of an operation's summary that every rollout has.
func (p *Progress) Summary(op *operation.Header, policy Policy, remaining int) *operation.RefreshSummary {
	s := &operation.RefreshSummary{Total: p.Total, Remaining: remaining, Skipped: p.Skipped}
	if !op.Running() {
		return s
	}
	if s.Stage = string(p.Stage(policy)); p.Reversed {
		s.Stage = string(operation.PhaseRollBack)
	}
	if p.IsHeld() && !p.isApproved() && p.Cause == nil && op.WindDown == nil {
		s.Approval = &operation.Approval{Gate: p.Gate + 1, Since: p.Held.Truncate(time.Second)}
	}
	return s
}
