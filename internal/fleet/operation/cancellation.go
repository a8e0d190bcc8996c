package operation

import (
	"encoding/json"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

// A Cancellation asks an operation to wind down or, with RollBack, to undo what it has done.
type Cancellation struct {
	At       time.Time `json:"at"`
	RollBack bool      `json:"rollback,omitempty"`
	By       string    `json:"by,omitempty"`
	// UnlessBegun lets a relaunch that has taken its Mac down finish. It would otherwise stop where it could be resumed.
	UnlessBegun bool `json:"unlessBegun,omitempty"`
}

// cancellationFields is a Cancellation with the usual encoding.
type cancellationFields Cancellation

// MarshalJSON writes one that has only its time as that, as format version 1 has it.
func (c Cancellation) MarshalJSON() ([]byte, error) {
	if c == (Cancellation{At: c.At}) {
		return json.Marshal(c.At)
	}
	return json.Marshal(cancellationFields(c))
}

// UnmarshalJSON takes either form.
func (c *Cancellation) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.At) == nil {
		return nil
	}
	return json.Unmarshal(data, (*cancellationFields)(c))
}

// Reason is the error that the cancelled operation ends with.
func (c Cancellation) Reason(id fleet.OperationID) *fleet.Error {
	return fleet.Errorf(fleet.Cancelled, "Operation %s was cancelled%s.", id, By(c.By))
}

// By is " by WHO", or nothing if that is not known.
func By(who string) string {
	if who == "" {
		return ""
	}
	return " by " + who
}

// A Reversible operation can be undone while it runs.
type Reversible interface {
	Operation
	// ObstacleToReversing completes "It cannot be rolled back: …". It is empty if it can be.
	ObstacleToReversing() string
	// Reverse has the operation undo its work. One that has done none only winds down.
	Reverse(reason *fleet.Error, now time.Time)
}
