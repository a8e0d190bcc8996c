package steps

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
	"github.com/macwarden/macwarden/internal/fleet/wait"
	"github.com/macwarden/macwarden/internal/steps/registry"
)

// ParseInput reads an execution's input. It gives either the id of a stored
// record or, for an execution that was started by hand, a draft.
func ParseInput(machine string, data []byte, timing fleet.Timing) (fleet.OperationID, operation.Operation, error) {
	var reference operation.Reference
	if operation.DecodeInput(data, &reference) == nil && reference.Operation != "" {
		return reference.Operation, nil, reference.Operation.Validate()
	}
	draft, err := parseDraft(machine, data, timing)
	return "", draft, err
}

func parseDraft(machine string, data []byte, timing fleet.Timing) (operation.Operation, error) {
	switch machine {
	case operation.MachineWait:
		input := struct {
			wait.Request
			fleet.Timing
		}{Timing: timing}
		if err := operation.DecodeInput(data, &input); err != nil {
			return nil, err
		}
		return wait.New(input.Request, input.Timing)
	case operation.MachineRelaunch:
		input := struct {
			Action operation.Kind `json:"action"`
			relaunch.Request
			fleet.Timing
		}{Action: operation.KindRelaunch, Timing: timing}
		if err := operation.DecodeInput(data, &input); err != nil {
			return nil, err
		}
		if !slices.Contains([]operation.Kind{operation.KindRelaunch, operation.KindStart, operation.KindPark}, input.Action) {
			return nil, fleet.Errorf(fleet.InvalidInput, "The action is %q: it must be relaunch, start or park.", input.Action)
		}
		return relaunch.New(input.Action, input.Request, input.Timing)
	case operation.MachineRefresh:
		return parseRefresh(data, timing)
	}
	return nil, fleet.Errorf(fleet.InvalidInput, "The %s state machine is started by events, not by hand.", machine)
}

func parseRefresh(data []byte, timing fleet.Timing) (operation.Operation, error) {
	// These two decide which fields there are, and their defaults. Any mistake in them is met below.
	var kind struct {
		Tags     json.RawMessage
		Rollback bool
	}
	_ = json.Unmarshal(data, &kind)
	type common struct {
		// Alarm is the flag's own name.
		Alarm string `json:"alarm"`
		fleet.Timing
	}
	withAlarm := func(policy *rollout.Policy, alarm string) {
		if alarm != "" {
			policy.Alarms = append(policy.Alarms, alarm)
		}
	}
	request := asg.DefaultRequest("")
	if kind.Rollback {
		request = asg.RollbackRequest("")
	}
	if kind.Tags != nil {
		input := struct {
			standalone.Request
			common
		}{standalone.Request{Policy: request.Policy}, common{Timing: timing}}
		if err := operation.DecodeInput(data, &input); err != nil {
			return nil, err
		}
		withAlarm(&input.Policy, input.Alarm)
		return standalone.New(input.Request, input.Timing)
	}
	input := struct {
		asg.Request
		common
	}{request, common{Timing: timing}}
	if err := operation.DecodeInput(data, &input); err != nil {
		return nil, err
	}
	withAlarm(&input.Policy, input.Alarm)
	return asg.New(input.Request, input.Timing)
}

// open finds the record that a task works on, making one for an execution
// that was started by hand.
func (s *Steps) open(ctx context.Context, machine string, task Task) (operation.Operation, error) {
	id, draft, err := ParseInput(machine, task.Input, s.Timing)
	if err != nil {
		return nil, err
	}
	if draft != nil {
		id = registry.IDByHand(machine, task.Execution)
	}
	op, err := s.Store.Operation(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case op == nil && draft != nil:
		return s.admitByHand(ctx, id, draft, task.Execution)
	case op == nil || op.Head().Kind.Machine() != machine:
		return nil, fleet.Errorf(fleet.NotFound, "There is no operation %s for the %s state machine.", id, machine)
	case op.Head().Execution == task.Execution, task.State == stateContinue:
		return op, nil
	case task.State == string(operation.PhaseCheck) && draft == nil:
		return op, s.resumeByHand(ctx, op, task.Execution)
	}
	return nil, fleet.Errorf(fleet.Busy, "Operation %s is now run by the execution %s.", op.Head().ID, op.Head().Execution)
}

func (s *Steps) admitByHand(ctx context.Context, id fleet.OperationID, draft operation.Operation, execution string) (operation.Operation, error) {
	if err := s.Registry.Identify(ctx, draft.Head()); err != nil {
		return nil, err
	}
	head := draft.Head()
	head.ID, head.Execution, head.RunStarted, head.StartedBy = id, execution, s.Clock.Now(), "the execution "+execution
	switch prior, err := s.Registry.Prior(ctx, draft); {
	case err != nil:
		return nil, err
	case prior != nil && (prior.Head().Running() || prior.Resumable()):
		return nil, fleet.Errorf(fleet.Busy, `Operation %s did not finish the same work on %s. Resume it with the input {"operationId":"%[1]s"}.`, prior.Head().ID, prior.Head().Target)
	}
	return draft, s.Registry.Admit(ctx, draft)
}

func (s *Steps) resumeByHand(ctx context.Context, op operation.Operation, execution string) error {
	if alive, err := s.Registry.Executor.StillAlive(ctx, op.Head()); err != nil {
		return err
	} else if alive && op.Head().Running() {
		return op.Head().Busy(true)
	}
	return s.Registry.Readmit(ctx, op, func() { op.Head().Execution = execution })
}
