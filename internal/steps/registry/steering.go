package registry

import (
	"context"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
	"github.com/macwarden/macwarden/internal/store"
)

// keepRequests is how long a cancellation or an approval waits for its operation to read it.
const keepRequests = 30 * 24 * time.Hour

// Cancel asks an operation to wind down. Its own execution does the rest. by may be empty.
func (r *Registry) Cancel(ctx context.Context, op *operation.Header, by string) error {
	return r.ask(ctx, op.ID, operation.Cancellation{By: by})
}

// CallOff asks a relaunch that a rollout has begun to leave its Mac alone, if it still can.
func (r *Registry) CallOff(ctx context.Context, child fleet.OperationID, rollout fleet.OperationID) error {
	return r.ask(ctx, child, operation.Cancellation{By: "operation " + string(rollout), UnlessBegun: true})
}

// Reverse asks a running operation to undo what it has done.
func (r *Registry) Reverse(ctx context.Context, record operation.Operation, by string) error {
	head := record.Head()
	op, reversible := record.(operation.Reversible)
	afterwards := advice.On(advice.RollBack, head.Target)
	if rollout, byTag := record.(*standalone.Operation); byTag {
		afterwards = advice.RollBack.Advice()
		for _, key := range rollout.Standalone.Request.Tags.Keys() {
			afterwards = advice.New("%s %s", afterwards, advice.Tag.To(key+"="+rollout.Standalone.Request.Tags[key]))
		}
	}
	switch {
	case !reversible:
		return fleet.Errorf(fleet.InvalidInput, "Operation %s is a %s, which has nothing to roll back.", head.ID, head.Kind).Try("Leave out %s.", advice.Undo).AndUnchanged()
	case !head.Running():
		return fleet.Errorf(fleet.InvalidInput, "Operation %s has already %s.", head.ID, endedAs(head)).Try("To undo what it did: %s", afterwards).AndUnchanged()
	case op.ObstacleToReversing() != "":
		return fleet.Errorf(fleet.InvalidInput, "Operation %s cannot be rolled back: %s.", head.ID, op.ObstacleToReversing()).Try("To stop it all the same, leave out %s.", advice.Undo).AndUnchanged()
	}
	if earlier, err := r.Store.Cancellations.Get(ctx, string(head.ID)); err != nil {
		return err
	} else if head.WindDown != nil && !earlier.Value.RollBack {
		return fleet.Errorf(fleet.Busy, "Operation %s is already stopping.", head.ID).Try("When it has ended, undo what it did with: %s", afterwards).AndUnchanged()
	}
	return r.ask(ctx, head.ID, operation.Cancellation{RollBack: true, By: by})
}

func (r *Registry) ask(ctx context.Context, id fleet.OperationID, request operation.Cancellation) error {
	request.At = r.Clock.Now()
	return r.Store.Cancellations.Set(ctx, string(id), request, request.At.Add(keepRequests))
}

// Approve lets a rollout through the gate at which it waits. gate is the one that the person means, or 0.
// It returns the gate that it has approved; 0 if that had been done already.
func (r *Registry) Approve(ctx context.Context, op operation.Operation, gate int, by string) (approved int, err error) {
	var problem *fleet.Error
	_, err = r.Store.Approvals.Update(ctx, string(op.Head().ID), func(row *store.Row[rollout.Approval]) bool {
		approved, problem = rollout.GateToApprove(op, gate, row.Value)
		row.Value, row.Expires = rollout.Approval{Gate: approved, By: by}, r.Clock.Now().Add(keepRequests)
		return approved > 0
	})
	if problem != nil {
		return 0, problem.AndUnchanged()
	}
	return approved, err
}
