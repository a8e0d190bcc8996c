package registry

import (
	"context"
	"fmt"
	"time"

	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/cloud/deployed"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/store"
)

// An Executor is what runs the executions of operations.
type Executor interface {
	// Alive reports whether something is running an operation, as far as can be told at once.
	Alive(ctx context.Context, op *operation.Header) (bool, error)
	// StillAlive is for whoever would take the operation over. It may wait to be sure.
	StillAlive(ctx context.Context, op *operation.Header) (bool, error)
	// Take notes in a record that is about to be run whose it is.
	Take(op *operation.Header)
}

// Processes is the Executor for operations that processes on this machine run.
type Processes struct{ store.Leases }

// Alive implements Executor.
func (p Processes) Alive(_ context.Context, op *operation.Header) (bool, error) {
	return p.Held(string(op.Lease()))
}

// StillAlive implements Executor. The operating system knows at once.
func (p Processes) StillAlive(ctx context.Context, op *operation.Header) (bool, error) {
	return p.Alive(ctx, op)
}

// Take implements Executor.
func (Processes) Take(*operation.Header) {}

// StartGrace is how long an execution may take to show after its record was handed to it.
const StartGrace = 2 * time.Minute

// Shared is the Executor for the operations in a table, which Step Functions
// and the embedded engines of any number of machines may run.
type Shared struct {
	Store *store.Store
	Clock clock.Clock
	// Stack is nil if the table is not known to be a stack's.
	Stack *deployed.Stack
	// Embedded is set if what is admitted here runs in this process.
	Embedded bool
	// Say, if set, explains a wait.
	Say func(text string)
}

// Take implements Executor.
func (s *Shared) Take(op *operation.Header) { op.Embedded = s.Embedded }

// Alive implements Executor.
func (s *Shared) Alive(ctx context.Context, op *operation.Header) (bool, error) {
	switch {
	case op.Embedded:
		lease, err := s.Store.Leases.Get(ctx, string(op.Lease()))
		return lease.Value.Until.After(s.Clock.Now()), err
	case s.Stack == nil:
		// A stack that we cannot see has it, and looks after it.
		return true, nil
	}
	status, err := s.Stack.ExecutionStatus(ctx, op.Kind.Machine(), op.Execution)
	return status == deployed.ExecutionRunning || status == "" && s.Clock.Now().Sub(op.RunStarted) < StartGrace, err
}

// StillAlive implements Executor. A process that was killed leaves its lease
// behind, so this waits until that is either renewed or has run out.
func (s *Shared) StillAlive(ctx context.Context, op *operation.Header) (bool, error) {
	if !op.Embedded {
		return s.Alive(ctx, op)
	}
	first, err := s.Store.Leases.Get(ctx, string(op.Lease()))
	left := first.Value.Until.Sub(s.Clock.Now())
	if err == nil && left > 0 && s.Say != nil {
		s.Say(fmt.Sprintf("Waiting up to %s to see whether another process is still running operation %s.", fleet.Span(left), op.ID))
	}
	for lease := first; err == nil && lease.Value.Until.After(s.Clock.Now()); {
		if lease.Revision != first.Revision {
			return true, nil
		}
		if err = s.Clock.Sleep(ctx, 5*time.Second); err == nil {
			lease, err = s.Store.Leases.Get(ctx, string(op.Lease()))
		}
	}
	if err != nil {
		return false, err
	}
	// A process that has finished the work gives up its lease too, and leaves the caller's record out of date.
	latest, err := s.Store.Operation(ctx, op.ID)
	return latest != nil && latest.Head().Revision != op.Revision, err
}
