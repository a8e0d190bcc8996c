package action

import (
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

// An Outcome is AWS's answer to an action.
type Outcome struct {
	// ID names what the action made, if anything.
	ID      string
	Refusal *fleet.Refusal
	// Refusals are those that a BuyHost met, one for each source that it tried in vain.
	Refusals []fleet.Refusal
	// InDoubt is set when an action that must not be repeated blind got no answer.
	InDoubt bool
	// At is when the call ended. Under throttling, that can be long after it was decided.
	At time.Time
}

// A Decision is what to do next. The zero Decision means: look, and ask again.
//
// The record must be stored between the decision and its action, because the
// decision may have noted that the action is about to be made.
type Decision struct {
	// Do is an action, and Then takes its outcome into the record.
	Do   Action
	Then func(Outcome)
	// Wake is when to look again.
	Wake time.Time
	// Await, if set, lets the operation sleep until a host changes or Wake.
	Await *fleet.Waiter
}

// Waits reports whether there is nothing to do for now.
func (d Decision) Waits() bool { return !d.Wake.IsZero() }

// Call decides on an action. done is given the id of what that made, unless AWS refuses it.
func Call(do Action, done func(id string), refused func(*fleet.Refusal)) Decision {
	return Decision{Do: do, Then: func(outcome Outcome) {
		if outcome.Refusal != nil {
			refused(outcome.Refusal)
			return
		}
		done(outcome.ID)
	}}
}
