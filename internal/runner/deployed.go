package runner

import (
	"cmp"
	"context"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/steps"
)

// Deployed runs state machines on Step Functions, and follows their records.
type Deployed struct {
	Steps *steps.Steps
	// Detach returns as soon as the execution has started.
	Detach bool
}

// Run implements Runner. When it has detached, the record is still running.
func (d *Deployed) Run(ctx context.Context, op *fleet.Operation, admit func(context.Context) error, watcher Watcher) (*fleet.Operation, error) {
	if err := admit(ctx); err != nil {
		return op, err
	}
	if err := d.Steps.Start(ctx, op); err != nil {
		return op, d.Steps.Withdraw(ctx, op, err)
	}
	if d.Detach {
		return op, nil
	}
	return Follow(ctx, d.Steps, op, watcher)
}

// Follow shows an operation that something else runs, until it has ended.
func Follow(ctx context.Context, s *steps.Steps, op *fleet.Operation, watcher Watcher) (*fleet.Operation, error) {
	const longestPause, silence = 10 * time.Second, 10 * time.Minute
	for checked := s.Clock.Now(); op.Running(); {
		// The checks of a new operation are over in moments, and their result is awaited.
		pause := min(op.Timing.Poll.D(), longestPause, time.Second+s.Clock.Now().Sub(op.RunStarted))
		if err := s.Clock.Sleep(ctx, pause); err != nil {
			return op, err
		}
		latest, err := s.Store.Operation(ctx, op.ID)
		if err != nil || latest == nil {
			return op, cmp.Or(err, error(fleet.Errorf(fleet.NotFound, "The record of operation %s has gone.", op.ID)))
		}
		op = latest
		watcher.Show(op)
		if now := s.Clock.Now(); op.Running() && now.Sub(checked) > silence && now.Sub(op.Updated) > silence {
			if alive, err := s.Alive(ctx, op); err != nil || !alive {
				return op, cmp.Or(err, error(fleet.Errorf(fleet.Failed, "Nothing is running operation %s any more.", op.ID).Then("Continue with: "+op.ResumeCommand())))
			}
			checked = now
		}
	}
	return op, nil
}
