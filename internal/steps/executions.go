package steps

import (
	"context"
	"time"

	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// begin runs at the start of each execution, whatever the phase.
func (s *Steps) begin(ctx context.Context, op operation.Operation) error {
	if err := s.Registry.Lock(ctx, op); err != nil {
		return err
	}
	if phase := op.Head().Phase; phase != operation.PhaseCheck && phase != operation.PhaseSaveSpec {
		return nil
	}
	return s.Registry.Announce(ctx, op)
}

// continueAsNew hands the record on before the history fills up (W1).
func (s *Steps) continueAsNew(ctx context.Context, op operation.Operation, task Task) (Result, error) {
	head := op.Head()
	if head.Execution == task.Execution {
		head.NewRun(s.Clock.Now())
		if err := s.Registry.Save(ctx, op); err != nil {
			return Result{}, err
		}
	}
	return Result{Operation: head.ID, Next: nextSucceeded, Note: "Continued as the execution " + head.Execution + "."}, s.start(ctx, head)
}

// sleep stores the task token that the watcher will complete.
func (s *Steps) sleep(ctx context.Context, op *operation.Header, token string) error {
	if op.Waiter == nil {
		return nil
	}
	waiter := *op.Waiter
	waiter.Token = token
	return s.Store.Waiters.Set(ctx, string(op.ID), waiter, s.Clock.Now().Add(24*time.Hour))
}
