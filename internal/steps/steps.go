// Package steps is the state machines' tasks. Each reads through cloud, asks
// fleet, writes down what it is about to do, and acts. Any of them may run
// twice, or die at any point.
package steps

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/hook"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
	"github.com/macwarden/macwarden/internal/fleet/wait"
	"github.com/macwarden/macwarden/internal/store"
)

// The states that are not a phase of the operation.
const (
	stateWaitForHost = "WaitForHost"
	stateWindDown    = "WindDown"
	stateContinue    = "ContinueAsNew"

	// Pause is no state: it means the Wait state that leads back to the present one.
	nextPause     = "Pause"
	nextSucceeded = "Succeeded"
	nextFailed    = "Failed"
)

// A Task is what a state sends to its function.
type Task struct {
	State     string          `json:"state"`
	Execution string          `json:"execution"`
	Input     json.RawMessage `json:"input"`
	Token     string          `json:"token,omitempty"`
	// Caught is the error that led to WindDown.
	Caught struct{ Error, Cause string } `json:"caught,omitzero"`
}

// A Result tells the state machine where to go. It stays readable in the
// execution's history, so it never holds the record.
type Result struct {
	Operation fleet.OperationID `json:"operationId,omitempty"`
	Next      string            `json:"next"`
	// Stage picks among the states that work on a refresh's PhaseRoll. Next names only
	// that phase, so that a definition without those states can still follow it.
	Stage rollout.Stage `json:"stage,omitempty"`
	// Note is the latest line of the log, for people who watch the console.
	Note           string             `json:"note,omitempty"`
	WakeAt         time.Time          `json:"wakeAt,omitzero"`
	TimeoutSeconds int                `json:"timeoutSeconds,omitempty"`
	Summary        *operation.Summary `json:"summary,omitempty"`
	Error          *fleet.Error       `json:"error,omitempty"`
	// Record is the operation as the task has stored it, for a caller in the same process. It may be nil.
	Record operation.Operation `json:"-"`
}

// Serve runs one task of a state machine: a Task in, a Result out. An error
// means that the task should be run again; a failure of the operation is a Result.
// word is given the Result before it is written, to put it in the words of whoever reads it.
func (s *Steps) Serve(ctx context.Context, machine string, payload []byte, word func(*Result)) ([]byte, error) {
	var task Task
	if err := json.Unmarshal(payload, &task); err != nil {
		return nil, fmt.Errorf("the event is not a task of the %s state machine: %w", machine, err)
	}
	if slices.Contains(rollout.Stages, rollout.Stage(task.State)) {
		task.State = string(operation.PhaseRoll)
	}
	result, err := s.handle(ctx, machine, task)
	if err != nil {
		return nil, err
	}
	word(&result)
	return json.Marshal(result)
}

func (s *Steps) handle(ctx context.Context, machine string, task Task) (Result, error) {
	op, err := s.steer(ctx, task)
	if op != nil && err == nil {
		return Result{Operation: op.Head().ID, Next: nextSucceeded, Summary: new(op.Summary())}, nil
	}
	if err == nil {
		op, err = s.open(ctx, machine, task)
	}
	if _, failed := fleet.AsError(err); failed || store.IsDamaged(err) {
		return Result{Next: nextFailed, Error: cloud.Explain(err)}, nil
	}
	if err != nil {
		return Result{}, err
	}
	head := op.Head()
	switch {
	case task.State == stateContinue:
		return s.continueAsNew(ctx, op, task)
	case !head.Running():
		// The task that ended it may have died before it unlocked it.
		return ended(op), s.Registry.Unlock(ctx, op)
	case task.State == stateWaitForHost:
		return Result{Operation: head.ID, Next: string(head.Phase), Record: op}, s.sleep(ctx, head, task.Token)
	}

	var decision action.Decision
	if task.State == stateWindDown {
		operation.BreakDown(op, fleet.Errorf(fleet.Failed, "A step of operation %s kept failing (%s): %s", head.ID, task.Caught.Error, causeText(task.Caught.Cause)), s.Clock.Now())
	} else if decision, err = s.advance(ctx, op, task.State); err != nil {
		if !definite(err) {
			return Result{}, err
		}
		operation.BreakDown(op, cloud.Explain(err), s.Clock.Now())
	}
	if !head.Running() {
		return ended(op), s.Registry.Close(ctx, op)
	}
	if head.Breakdowns > operation.MostBreakdowns {
		// Not even finishing works. The record stays open for a later resume.
		return Result{Operation: head.ID, Next: nextFailed, Error: head.WindDown.Then("Continue with: %s", advice.On(advice.Resume, head.ID))}, s.Registry.Save(ctx, op)
	}
	head.Steps++
	head.Waiter = decision.Await
	result := s.direct(head, task.State, decision)
	result.Record = op
	if op, isRollout := op.(rollout.Operation); isRollout && head.Phase == operation.PhaseRoll {
		progress, policy := op.Rollout()
		result.Stage = progress.Stage(policy)
	}
	return result, s.Registry.Save(ctx, op)
}

// definite reports whether running a task again would only fail in the same way.
func definite(err error) bool {
	_, failed := fleet.AsError(err)
	refusal, refused := cloud.AsRefusal(err)
	return failed || store.IsDamaged(err) || refused && refusal.Kind != fleet.NotYet && refusal.Kind != fleet.Missing
}

// causeText takes the message out of the JSON in which Lambda reports an error.
func causeText(cause string) string {
	var lambda struct{ ErrorMessage string }
	if json.Unmarshal([]byte(cause), &lambda) == nil && lambda.ErrorMessage != "" {
		return lambda.ErrorMessage
	}
	return cause
}

// advance works on the operation's present phase, if that is the state's. When it
// is not, an earlier run of the same task has already moved it on.
func (s *Steps) advance(ctx context.Context, op operation.Operation, state string) (action.Decision, error) {
	if state == string(operation.PhaseCheck) {
		if err := s.begin(ctx, op); err != nil {
			return action.Decision{}, err
		}
	}
	if err := s.noticeCancellation(ctx, op); err != nil || state != string(op.Head().Phase) {
		return action.Decision{}, err
	}
	if op.Head().Phase == operation.PhaseFinish {
		return s.finish(ctx, op)
	}
	switch op := op.(type) {
	case *wait.Operation:
		return s.wait(ctx, op)
	case *relaunch.Operation:
		return relaunchSteps{s}.advance(ctx, op)
	case *asg.Operation:
		return refreshSteps{s}.advance(ctx, op)
	case *standalone.Operation:
		return standaloneSteps{s}.advance(ctx, op)
	case *hook.Operation:
		return hookSteps{s}.advance(ctx, op)
	}
	return action.Decision{}, fleet.Errorf(fleet.Failed, "There are no steps for an operation of the kind %q.", op.Head().Kind)
}

func (s *Steps) direct(op *operation.Header, state string, decision action.Decision) Result {
	result := Result{Operation: op.ID, Next: string(op.Phase)}
	if len(op.Log) > 0 {
		result.Note = op.Log[len(op.Log)-1].Text
	}
	switch {
	case op.Steps >= s.mostSteps:
		result.Next = stateContinue
	case decision.Await != nil && decision.Wake.Sub(s.Clock.Now()) > op.Timing.Poll.D():
		result.Next, result.TimeoutSeconds = stateWaitForHost, int(math.Ceil(decision.Wake.Sub(s.Clock.Now()).Seconds()))
	case decision.Waits() && result.Next == state:
		// A Wait state that drops part of the time would wake too early.
		result.Next, result.WakeAt = nextPause, decision.Wake.UTC().Add(s.tick-1).Truncate(s.tick)
	}
	return result
}

func ended(op operation.Operation) Result {
	summary := op.Summary()
	if summary.Error != nil {
		return Result{Operation: summary.ID, Next: nextFailed, Error: summary.Error}
	}
	return Result{Operation: summary.ID, Next: nextSucceeded, Summary: &summary}
}

// pause is a decision to look again after d.
func (s *Steps) pause(d time.Duration) action.Decision {
	return action.Decision{Wake: s.Clock.Now().Add(d)}
}
