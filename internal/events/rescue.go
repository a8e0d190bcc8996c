package events

import (
	"context"
	"fmt"
	"time"

	"github.com/macwarden/macwarden/internal/cloud/deployed"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/steps/registry"
)

// rescue winds down an operation whose execution has ended without doing so.
// A stop from the console, for one, runs no Catch (W3).
func (w *Warden) rescue(ctx context.Context, id fleet.OperationID) error {
	record, err := w.Store.Operation(ctx, id)
	switch {
	case err != nil:
		return err
	case record == nil:
		return w.Watcher.Forget(ctx, id)
	case !record.Head().Running():
		return w.Registry.Unlock(ctx, record)
	case record.Head().Inline:
		// Its rollout is the one to tell of.
		return nil
	case record.Head().Embedded:
		return w.noticeInterrupted(ctx, record)
	}
	op := record.Head()
	status, err := w.Stack.ExecutionStatus(ctx, op.Kind.Machine(), op.Execution)
	idle := w.Clock.Now().Sub(op.Updated)
	switch {
	case err != nil, status == deployed.ExecutionRunning:
		return err
	case status == "":
		// Whoever handed the record over died before starting the execution.
		if idle < registry.StartGrace/4 {
			return nil
		}
		return w.Stack.StartExecution(ctx, op)
	case op.Breakdowns > operation.MostBreakdowns && idle < time.Hour:
		return nil
	case status == deployed.ExecutionAborted:
		op.BeginWindDown(fleet.Errorf(fleet.Cancelled, "The execution %s was stopped.", op.Execution), w.Clock.Now())
	default:
		op.Breakdowns = min(op.Breakdowns, operation.MostBreakdowns-1)
		operation.BreakDown(record, fleet.Errorf(fleet.Failed, "The execution %s ended as %s before its work was done.", op.Execution, status), w.Clock.Now())
	}
	op.NewRun(w.Clock.Now())
	if err := w.Registry.Save(ctx, record); err != nil {
		return err
	}
	return w.Stack.StartExecution(ctx, op)
}

// noticeInterrupted tells people of an operation whose command has died. The stack
// does not take it over: it was begun with a person's permissions, which the stack may lack.
func (w *Warden) noticeInterrupted(ctx context.Context, record operation.Operation) error {
	op := record.Head()
	// Whoever was there has a few minutes to run the command again.
	if alive, err := w.Registry.Executor.Alive(ctx, op); err != nil || alive || w.Clock.Now().Sub(op.Updated) < 5*time.Minute {
		return err
	}
	if op.Kind == operation.KindWait {
		op.End(fleet.Errorf(fleet.Cancelled, "The command that was waiting has ended."), w.Clock.Now())
		return w.Registry.Close(ctx, record)
	}
	return w.Tell(ctx, fmt.Sprintf("%s/%d/interrupted", op.ID, op.Runs), titleOf(op)+" was interrupted",
		fmt.Sprintf("The command that was running operation %s has ended before its work was done. The operation was %s, and nothing is lost.", op.ID, op.Phase.Activity()),
		"To finish it, from any machine: macwarden ops resume "+string(op.ID))
}
