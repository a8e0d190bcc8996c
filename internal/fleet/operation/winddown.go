package operation

import (
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

// MostBreakdowns is how often an operation is started again before it is left for a person.
const MostBreakdowns = 6

// BeginWindDown keeps the operation from beginning anything new. The first reason stands.
func (o *Header) BeginWindDown(reason *fleet.Error, now time.Time) {
	if o.WindDown != nil {
		return
	}
	o.WindDown = reason
	if o.Phase != PhaseCheck {
		o.Say(now, "Stopping: %s", reason.Message)
	}
}

// BreakDown answers a task that cannot be completed. At first the operation
// winds down in good order; if that fails too, it gives up more each time.
func BreakDown(op Operation, reason *fleet.Error, now time.Time) {
	o := op.Head()
	o.BeginWindDown(reason, now)
	if o.Breakdowns++; o.Breakdowns > 1 || o.Phase == PhaseCheck || o.Phase == PhaseSaveSpec {
		op.Abort(o.Breakdowns < 4, now)
	}
}
