package steps

import (
	"context"
	"strconv"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
	"github.com/macwarden/macwarden/internal/steps/registry"
)

// mostChecked bounds the relaunches that a rollout's Check plans, since a task has a Lambda's time to do it in.
const mostChecked = 50

// standaloneSteps are the tasks of the refresh state machine for Macs outside a group.
type standaloneSteps struct{ *Steps }

func (s standaloneSteps) advance(ctx context.Context, op *standalone.Operation) (action.Decision, error) {
	if op.Phase == operation.PhaseCheck {
		return action.Decision{}, s.check(ctx, op)
	}
	r := op.Standalone
	if err := s.noticeAnswers(ctx, op); err != nil {
		return action.Decision{}, err
	}
	if r.IsHeld() {
		if err := s.announceHold(ctx, op); err != nil {
			return action.Decision{}, err
		}
		return op.Hold(s.Clock.Now()), nil
	}
	next := s.pause(op.Timing.Poll.D())
	if err := s.follow(ctx, op, r.InFlight()); err != nil {
		return next, err
	}
	if op.MayBegin(s.Allow.ManagedOnly(), s.Clock.Now()) {
		var err error
		if next, err = s.schedule(ctx, op); err != nil {
			return next, err
		}
	}
	for _, mac := range r.InFlight() {
		next.Wake = fleet.Earlier(next.Wake, mac.Relaunch.Wake)
	}
	return next, nil
}

func (s standaloneSteps) check(ctx context.Context, op *standalone.Operation) error {
	if op.WindDown != nil {
		op.Phase = operation.PhaseFinish
		return nil
	}
	r, err := s.Checks.Standalone(ctx, op, mostChecked)
	if err != nil {
		return err
	}
	if err := op.AsConfirmed(r.Strategy, r.Because); err != nil {
		return err
	}
	op.Standalone, op.Phase = r, operation.PhaseFinish
	for _, note := range r.Preview.Notes {
		op.Warn(s.Clock.Now(), "%s", note)
	}
	if r.Total > 0 {
		op.Phase = operation.PhaseRoll
		op.Say(s.Clock.Now(), "Strategy for %s: %s, because %s.", fleet.Count(r.Total, "Mac"), r.Strategy, r.Because)
	}
	return nil
}

// follow keeps the relaunches of some Macs going, takes in those that have ended, and calls off those that must.
func (s standaloneSteps) follow(ctx context.Context, op *standalone.Operation, macs []*standalone.Mac) error {
	for _, mac := range macs {
		stored, err := s.Store.Operation(ctx, mac.Relaunch.ID)
		if err != nil {
			return err
		}
		child, _ := stored.(*relaunch.Operation)
		if child != nil && child.Running() {
			if child, err = s.runChild(ctx, mac.Relaunch, child); err != nil {
				return err
			}
		}
		if child != nil && !child.Running() {
			// The task that ended it may have died before it unlocked it.
			if err := s.Registry.Unlock(ctx, child); err != nil {
				return err
			}
		}
		op.Follow(mac, child, s.Clock.Now())
	}
	op.TurnBackIfFailed(s.Clock.Now())
	for _, mac := range op.ToCallOff() {
		if err := s.Registry.CallOff(ctx, mac.Relaunch.ID, op.ID); err != nil {
			return err
		}
		mac.Relaunch.CalledOff = true
	}
	return nil
}

// schedule reads the Macs, and begins as many relaunches as the floor and the gate allow.
func (s standaloneSteps) schedule(ctx context.Context, op *standalone.Operation) (next action.Decision, err error) {
	var seen standalone.Observation
	if seen.Instances, err = s.Cloud.Instances(ctx, op.Standalone.Present()...); err != nil {
		return next, err
	}
	if seen.Health, err = s.Cloud.Health(ctx, op.Standalone.Present()...); err != nil {
		return next, err
	}
	newID := func(attempt int) fleet.OperationID { return registry.IDByHand(string(op.ID), strconv.Itoa(attempt)) }
	begun, next := op.Schedule(seen, newID, s.Clock.Now())
	if len(begun) == 0 {
		return next, nil
	}
	if err := s.Registry.Save(ctx, op); err != nil {
		return next, err
	}
	for _, mac := range begun {
		child := op.Draft(mac, mac.Relaunch.Consent)
		child.ID, child.Inline = mac.Relaunch.ID, s.inline
		// A Mac that another operation has just locked gets no record, and has its turn later.
		if err := s.Registry.Admit(ctx, child); err != nil && !definite(err) {
			return next, err
		}
	}
	return next, s.follow(ctx, op, begun)
}
