// Package runner runs an operation's state machine to its end for a command:
// on the embedded engine, or on the deployed stack.
package runner

import (
	"context"

	"github.com/macwarden/macwarden/internal/fleet"
)

// A Runner is one of the two engines.
type Runner interface {
	// Run calls admit, which stores the record, and then runs the operation. It
	// returns the record as it last saw it, which has ended unless there is an error.
	Run(ctx context.Context, op *fleet.Operation, admit func(context.Context) error, watcher Watcher) (*fleet.Operation, error)
}

// A Watcher is shown an operation's progress.
type Watcher interface {
	Show(op *fleet.Operation)
	// Say tells of something that is not in the operation's log.
	Say(text string)
}
