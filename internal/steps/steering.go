package steps

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// noticeCancellation takes in a request to wind down, or to roll back.
func (s *Steps) noticeCancellation(ctx context.Context, op operation.Operation) error {
	head := op.Head()
	if head.WindDown != nil {
		return nil
	}
	request, err := s.Store.Cancellations.Get(ctx, string(head.ID))
	if !request.Exists() {
		return err
	}
	if change, isRelaunch := op.(*relaunch.Operation); isRelaunch && request.Value.UnlessBegun && change.Job() != nil && change.Job().Changed {
		// Left there, it would wake the relaunch from each sleep.
		return s.Store.Cancellations.Delete(ctx, request)
	}
	reason, now := request.Value.Reason(head.ID), s.Clock.Now()
	if reversible, ok := op.(operation.Reversible); ok && request.Value.RollBack && reversible.ObstacleToReversing() == "" {
		reversible.Reverse(reason, now)
	} else {
		head.BeginWindDown(reason, now)
	}
	if head.WindDown != nil {
		return nil
	}
	// The request has been met. Another would stop the rollback itself.
	if err := s.Registry.Save(ctx, op); err != nil {
		return err
	}
	return s.Store.Cancellations.Delete(ctx, request)
}

// noticeAnswers takes in a rollout's alarms and, once it may have been given, its approval.
func (s *Steps) noticeAnswers(ctx context.Context, op rollout.Operation) error {
	progress, policy := op.Rollout()
	firing, err := s.Cloud.Firing(ctx, policy.Alarms)
	if err != nil {
		return err
	}
	progress.CheckAlarms(op.Head(), firing, s.Clock.Now())
	if !policy.Hold || !progress.IsHeld() && progress.PausedUntil.IsZero() {
		return nil
	}
	approval, err := s.Store.Approvals.Get(ctx, string(op.Head().ID))
	progress.NoteApproval(op.Head(), approval.Value, s.Clock.Now())
	return err
}

// announceHold tells the world, once for each gate, that a rollout waits for approval.
func (s *Steps) announceHold(ctx context.Context, op rollout.Operation) error {
	progress, _ := op.Rollout()
	if progress.Announced > progress.Gate || progress.HoldIsOver(op.Head()) {
		return nil
	}
	// Whoever answers at once must find the record waiting.
	if err := s.Registry.Save(ctx, op); err != nil {
		return err
	}
	progress.Announced = progress.Gate + 1
	return s.Registry.Announce(ctx, op)
}

// A steering is the input of an execution that answers or cancels another's operation, and then ends.
type steering struct {
	Action    string            `json:"action"`
	Operation fleet.OperationID `json:"operationId"`
	Gate      int               `json:"gate"`
	Rollback  bool              `json:"rollback"`
}

// The actions of a steering.
const (
	actionApprove = "approve"
	actionCancel  = "cancel"
)

// steer carries out a task whose input is a steering. It is nil for any other.
func (s *Steps) steer(ctx context.Context, task Task) (operation.Operation, error) {
	var input steering
	if json.Unmarshal(task.Input, &input) != nil || input.Action != actionApprove && input.Action != actionCancel {
		return nil, nil
	}
	if err := cmp.Or(operation.DecodeInput(task.Input, &input), input.Operation.Validate()); err != nil {
		return nil, err
	}
	op, err := s.Store.Operation(ctx, input.Operation)
	switch by := "the execution " + task.Execution; {
	case err != nil:
	case op == nil:
		err = fleet.Errorf(fleet.NotFound, "There is no operation %s.", input.Operation)
	case input.Action == actionApprove && input.Rollback, input.Action == actionCancel && input.Gate != 0:
		err = fleet.Errorf(fleet.InvalidInput, `The action "approve" takes a "gate", and "cancel" takes "rollback".`)
	case input.Action == actionApprove:
		_, err = s.Registry.Approve(ctx, op, input.Gate, by)
	case input.Rollback:
		err = s.Registry.Reverse(ctx, op, by)
	case op.Head().Running():
		err = s.Registry.Cancel(ctx, op.Head(), by)
	}
	return op, err
}
