// Package operation is what every kind of operation has in common: an id, a
// target, a status and a log. The packages relaunch, asg, standalone, hook and wait each
// add the type of one kind.
package operation

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/override"
)

// Status is whether an operation has ended, and how.
type Status string

// The statuses.
const (
	StatusRunning   Status = "running"
	StatusSucceeded Status = "succeeded"
	StatusFailed    Status = "failed"
	StatusCancelled Status = "cancelled"
)

const (
	// keepRecords is how long a record is kept once nothing depends on it.
	keepRecords = 90 * 24 * time.Hour
	// mostEntries bounds a log, so that a record fits a DynamoDB item.
	mostEntries = 300
)

// An Operation is the record of one piece of work: what was asked, how far it
// has come, and all that is needed to finish or undo it.
type Operation interface {
	Head() *Header
	// LockKey names what the operation must have to itself.
	LockKey() string
	// Arguments are the same for two requests for the same change, whatever their timing.
	Arguments() []byte
	// Resumable reports whether it has stopped short, and can be taken up again.
	Resumable() bool
	// Resume readies it to run again, after it was interrupted or stopped short.
	Resume(now time.Time)
	// Abort gives up on the work in hand. It goes on to tidy up, if that may still work.
	Abort(tidy bool, now time.Time)
	// Result is how an operation whose work is over has ended: nil if well.
	Result() *fleet.Error
	Summary() Summary
	// ExpectedEnd is when it should be over if AWS takes its usual time; zero if that cannot be told.
	ExpectedEnd(now time.Time) time.Time
	// Expires is when the record may be forgotten; zero for never.
	Expires() time.Time
}

// A Header is the part of a record that every kind has. Its methods implement
// Operation for a kind that has nothing to add.
type Header struct {
	ID     fleet.OperationID `json:"id"`
	Kind   Kind              `json:"kind"`
	Target string            `json:"target"`
	Status Status            `json:"status"`
	Phase  Phase             `json:"phase"`
	Error  *fleet.Error      `json:"error,omitempty"`

	Region  string `json:"region"`
	Account string `json:"account,omitempty"`
	// Trigger says why an operation that nobody asked for was started.
	Trigger string `json:"trigger,omitempty"`
	// StartedBy is who asked for it: a caller's ARN, or an execution that was started by hand.
	StartedBy string `json:"startedBy,omitempty"`
	// Parent is the rollout that began it. Inline is set while that one's process runs it too.
	Parent fleet.OperationID `json:"parent,omitempty"`
	Inline bool              `json:"inline,omitempty"`
	// Confirmed is the strategy that a person agreed to.
	Confirmed fleet.Strategy `json:"confirmed,omitempty"`
	Timing    fleet.Timing   `json:"timing"`

	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	Ended   time.Time `json:"ended,omitzero"`

	// Execution is the only execution that may work on the record. It is number
	// Runs, began at RunStarted, and has taken so many Steps.
	Execution  string    `json:"execution,omitempty"`
	Runs       int       `json:"runs,omitempty"`
	RunStarted time.Time `json:"runStarted,omitzero"`
	Steps      int       `json:"turns,omitempty"`
	// Embedded is set on a record in a table while it is an embedded engine's to run, and not Step Functions'.
	Embedded bool `json:"embedded,omitempty"`
	// WindDown is why nothing new is to be begun.
	WindDown *fleet.Error `json:"windDown,omitempty"`
	// Breakdowns counts the executions that ended without finishing it.
	Breakdowns int `json:"breakdowns,omitempty"`

	// Tagged are the resources that may carry the operation's tag, since TaggedAt.
	Tagged   []string  `json:"tagged,omitempty"`
	TaggedAt time.Time `json:"taggedAt,omitzero"`
	// ResourceGroup is the host resource group whose settings may have been changed.
	ResourceGroup *override.Share `json:"borrowed,omitempty"`
	// Waiter is what the next WaitForHost state waits for.
	Waiter *fleet.Waiter `json:"waiter,omitempty"`

	// Warnings are things that the owner should know at the end.
	Warnings []string `json:"warnings,omitempty"`
	// Log holds the latest of Logged entries.
	Log    []Entry `json:"log,omitempty"`
	Logged int     `json:"logged,omitempty"`

	// Revision is the store's.
	Revision string `json:"-"`
}

// Running reports whether the operation has yet to end.
func (o *Header) Running() bool { return o.Status == StatusRunning }

// Lease is the operation whose lease shows that a process is running this one.
func (o *Header) Lease() fleet.OperationID {
	if o.Inline {
		return o.Parent
	}
	return o.ID
}

// NewRun hands the record to a new execution.
func (o *Header) NewRun(now time.Time) {
	o.Runs++
	o.Execution, o.RunStarted, o.Steps = fmt.Sprintf("%s-%d", o.ID, o.Runs), now, 0
}

// End closes the record.
func (o *Header) End(failure *fleet.Error, now time.Time) {
	o.Status, o.Error, o.Ended, o.Phase, o.Waiter = StatusSucceeded, failure, now, PhaseFinish, nil
	switch {
	case failure == nil:
	case failure.Code == fleet.Cancelled:
		o.Status = StatusCancelled
	default:
		o.Status = StatusFailed
	}
}

// Head implements Operation.
func (o *Header) Head() *Header { return o }

// Arguments implements Operation.
func (o *Header) Arguments() []byte { return nil }

// Resumable implements Operation.
func (o *Header) Resumable() bool { return false }

// Resume implements Operation.
func (o *Header) Resume(now time.Time) { o.Say(now, "Resuming operation %s.", o.ID) }

// Abort implements Operation.
func (o *Header) Abort(bool, time.Time) { o.Phase = PhaseFinish }

// Result implements Operation for one that has not got past its checks. A reason with notes says itself where things stand.
func (o *Header) Result() *fleet.Error {
	if o.WindDown != nil && o.WindDown.Notes == nil {
		return o.WindDown.AndUnchanged()
	}
	return o.WindDown
}

// ExpectedEnd implements Operation.
func (o *Header) ExpectedEnd(time.Time) time.Time { return time.Time{} }

// Expires implements Operation.
func (o *Header) Expires() time.Time {
	if o.Running() && o.Phase != PhaseCheck {
		return time.Time{}
	}
	return o.Updated.Add(keepRecords)
}

// SameWork reports whether two operations were asked for the same change.
func SameWork(a, b Operation) bool {
	return a.Head().Kind == b.Head().Kind && a.Head().Target == b.Head().Target && bytes.Equal(a.Arguments(), b.Arguments())
}

// Reference is the input of an execution that works on a stored record.
type Reference struct {
	Operation fleet.OperationID `json:"operationId,omitempty"`
	// Target is there for people who read the execution's history.
	Target string `json:"target,omitempty"`
}

// Busy refuses other work on the target of an operation that is running, or that is no longer alive.
func (o *Header) Busy(alive bool) *fleet.Error {
	if alive {
		return fleet.Errorf(fleet.Busy, "%s is busy with operation %s, a %s.", o.Target, o.ID, o.Kind).Try("Wait for it, or end it with: %s", advice.On(advice.Cancel, o.ID))
	}
	return fleet.Errorf(fleet.Busy, "%s is held by operation %s, a %s with other arguments that was interrupted.", o.Target, o.ID, o.Kind).
		Then("Finish it with: %s", advice.On(advice.Resume, o.ID)).Then("Or end it with: %s", advice.On(advice.Cancel, o.ID))
}

// Input is the input of the execution that runs the stored record.
func (o *Header) Input() []byte {
	input, _ := json.Marshal(Reference{Operation: o.ID, Target: o.Target}) // two strings cannot fail
	return input
}

// AsConfirmed refuses a strategy other than the one that a person agreed to.
func (o *Header) AsConfirmed(strategy fleet.Strategy, because string) error {
	if o.Confirmed == "" || strategy == o.Confirmed || strategy == "" || o.Kind.Machine() == MachineRefresh && o.Confirmed != fleet.Swap {
		return nil
	}
	return fleet.Errorf(fleet.Busy, "%s has changed since a %s was confirmed: it now takes a %s, because %s.", o.Target, o.Confirmed, strategy, because).Try("Ask for it again.")
}
