package rollout

import (
	"cmp"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// An Operation is a rollout, whatever holds its instances.
type Operation interface {
	operation.Reversible
	Rollout() (*Progress, Policy)
}

// An Approval lets a rollout through a gate. It is stored apart from the record, which only its own execution writes.
type Approval struct {
	// Gate counts from 1.
	Gate int    `json:"gate"`
	By   string `json:"by,omitempty"`
}

// IsHeld reports whether the rollout has stopped at a gate for a person.
func (p *Progress) IsHeld() bool { return !p.Held.IsZero() }

func (p *Progress) isApproved() bool { return p.Approved > p.Gate }

// GateToApprove says which gate a person approves now; 0 if that has been done already.
// asked is the gate that they mean, if they say, and given the last approval that was stored.
func GateToApprove(record operation.Operation, asked int, given Approval) (int, *fleet.Error) {
	head := record.Head()
	op, isRollout := record.(Operation)
	if !isRollout {
		return 0, fleet.Errorf(fleet.InvalidInput, "Operation %s is a %s, and only a refresh waits for approval.", head.ID, head.Kind)
	}
	p, policy := op.Rollout()
	approved, goesOn := max(given.Gate, p.Approved), head.Running() && head.WindDown == nil && p.Cause == nil
	// A canary that is in service can be approved while it bakes.
	atGate := goesOn && (p.IsHeld() || !p.PausedUntil.IsZero() && policy.Gate(p.Gate, p.Total).Hold)
	switch gate := p.Gate + 1; {
	case asked < 0:
		return 0, fleet.Invalid(advice.Gate, "is %d: gates count from 1.", asked)
	case !policy.Hold:
		return 0, fleet.Errorf(fleet.InvalidInput, "Operation %s waits for no approval.", head.ID).Try("Only a refresh with %s does.", advice.Hold)
	case atGate && gate > approved && (asked == 0 || asked == gate):
		return gate, nil
	case approved > 0 && asked <= approved:
		return 0, nil
	case !goesOn:
		return 0, fleet.Errorf(fleet.InvalidInput, "Operation %s has stopped, and there is nothing left to approve.", head.ID).Try("See why with: %s", advice.On(advice.Follow, head.ID))
	}
	return 0, fleet.Errorf(fleet.Busy, "Operation %s has not reached gate %d, so there is nothing to approve yet.", head.ID, cmp.Or(asked, p.Gate+1)).Try("Follow it with: %s", advice.On(advice.Follow, head.ID))
}

// NoteApproval takes in what is stored.
func (p *Progress) NoteApproval(op *operation.Header, given Approval, now time.Time) {
	if given.Gate > p.Approved {
		p.Approved = given.Gate
		op.Say(now, "Gate %d was approved%s.", given.Gate, operation.By(given.By))
	}
}

// HoldIsOver reports whether a held rollout has its answer: an approval, a cancellation or an alarm.
func (p *Progress) HoldIsOver(op *operation.Header) bool {
	return p.isApproved() || p.Cause != nil || op.WindDown != nil
}

// AwaitApproval is the decision to sleep until the watcher sees an answer.
func (p *Progress) AwaitApproval(op *operation.Header, policy Policy, now time.Time) action.Decision {
	return action.Decision{Await: &fleet.Waiter{Operation: op.ID, Gate: p.Gate + 1, Alarms: policy.Alarms}, Wake: now.Add(fleet.LongestSleep)}
}
