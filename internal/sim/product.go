// Package sim runs macwarden against a simulated AWS account in virtual time,
// and judges the outcome by what happened in the account.
package sim

import (
	"context"
	"io"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/store"
)

// A Product is macwarden as the simulator sees it. It is passed in because the
// command that runs the simulator is also the command that the simulator runs.
type Product interface {
	// Command runs one command line and returns its exit status.
	Command(ctx context.Context, process Process, args []string) int
	// Lambda returns the handler of a deployed function, by its name in wiring.
	Lambda(name string, process Process) (Handler, error)
}

// A Handler is a Lambda function: JSON in, JSON out.
type Handler func(ctx context.Context, event []byte) ([]byte, error)

// A Process is the world as one simulated command or Lambda finds it. It must
// call AWS and sleep only on the goroutine that it was started on.
type Process struct {
	// AWS reaches the simulated account, and nothing else.
	AWS    aws.Config
	Clock  clock.Clock
	Random io.Reader
	Getenv func(key string) string
	Stdout io.Writer
	Stderr io.Writer
	// State stands in for the state folder, which all commands of a run share.
	State *store.Memory
	// Quiet is the time from the account's last change to its next; until is zero if that is not known.
	// Only a rehearsal may ask: no real account tells.
	Quiet func() (since, until time.Time)
	// Guard wraps each step of the embedded engine. Under the crash fault it
	// ends the step at one of its AWS calls and returns an error instead.
	Guard func(ctx context.Context, step func(context.Context) error) error
}
