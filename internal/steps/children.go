package steps

import (
	"cmp"
	"context"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
)

// runAsExecution gives the relaunch that a rollout has begun an execution of its own.
func (s *Steps) runAsExecution(ctx context.Context, flight *standalone.Relaunch, child *relaunch.Operation) (*relaunch.Operation, error) {
	if child.Inline {
		// The rollout has come from an embedded engine, whose process ran this too.
		if err := s.Registry.Readmit(ctx, child, func() {}); err != nil {
			return child, err
		}
	}
	if !flight.Started && !child.Embedded {
		if err := s.start(ctx, &child.Header); err != nil {
			return child, err
		}
	}
	// Its record costs little to read, and the next Mac waits for its end.
	flight.Started, flight.Wake = true, s.Clock.Now().Add(child.Timing.Poll.D())
	if end := child.ExpectedEnd(s.Clock.Now()); child.Phase == operation.PhaseHealth && end.Before(flight.Wake) || child.Phase == operation.PhaseTidy || child.Phase == operation.PhaseFinish {
		flight.Wake = s.Clock.Now().Add(child.Timing.Poll.D() / 3)
	}
	return child, nil
}

// runInline runs the tasks of the relaunch that a rollout has begun, until that has to wait. It returns its record as that then is.
func (s *Steps) runInline(ctx context.Context, flight *standalone.Relaunch, child *relaunch.Operation) (*relaunch.Operation, error) {
	if s.Clock.Now().Before(flight.Wake) {
		return child, nil
	}
	if !child.Inline || !flight.Started && child.Phase != operation.PhaseCheck {
		// Someone has resumed it on its own, or the rollout has been resumed.
		if alive, err := s.Registry.Executor.Alive(ctx, &child.Header); err != nil || alive && !child.Inline {
			flight.Wake = s.Clock.Now().Add(child.Timing.Poll.D())
			return child, err
		}
		if err := s.Registry.Readmit(ctx, child, func() { child.Inline = true }); err != nil {
			return child, err
		}
	}
	flight.Started = true
	task := Task{State: string(child.Phase), Execution: child.Execution, Input: child.Input()}
	for range mostRounds {
		result, err := s.handle(ctx, operation.MachineRelaunch, task)
		if err != nil {
			return child, err
		}
		flight.Wake, task.State = cmp.Or(result.WakeAt, s.Clock.Now().Add(child.Timing.Poll.D())), result.Next
		if slices.Contains([]string{nextPause, stateWaitForHost, nextSucceeded, nextFailed}, result.Next) {
			break
		}
	}
	stored, err := s.Store.Operation(ctx, child.ID)
	child, _ = stored.(*relaunch.Operation)
	return child, err
}
