package fleet

import "strings"

// NewWait drafts an operation that waits for hosts.
func NewWait(request WaitRequest, timing Timing) (*Operation, error) {
	op := &Operation{Kind: KindWait, Target: strings.Join(Strings(request.All()), ","), Timing: timing, Wait: &Wait{Request: request}}
	return op, firstError(request.Validate(), timing.Validate())
}

// NewRelaunch drafts a relaunch, a start or a park.
func NewRelaunch(kind Kind, request RelaunchRequest, timing Timing) (*Operation, error) {
	op := &Operation{Kind: kind, Target: string(request.Instance), Timing: timing, Relaunch: &Relaunch{Request: request}}
	if kind != KindRelaunch && (request.Image != "" || request.Type != "" || !request.auto() || request.DeleteRoot) {
		return op, Errorf(InvalidInput, "A %s changes neither image nor type, and has no strategy: that takes a relaunch.", kind)
	}
	return op, firstError(request.Validate(), timing.Validate())
}

// Reference is the input of an execution that works on a stored record.
type Reference struct {
	Operation OperationID `json:"operationId,omitempty"`
	// Target is there for people who read the execution's history.
	Target string `json:"target,omitempty"`
}

// ParseInput reads an execution's input. It gives either the id of a stored
// record or, for an execution that was started by hand, a draft.
func ParseInput(machine string, data []byte, timing Timing) (OperationID, *Operation, error) {
	var reference Reference
	if decodeInput(data, &reference) == nil && reference.Operation != "" {
		return reference.Operation, nil, reference.Operation.Validate()
	}
	draft, err := parseDraft(machine, data, timing)
	return "", draft, err
}

func parseDraft(machine string, data []byte, timing Timing) (*Operation, error) {
	switch machine {
	case MachineWait:
		input := struct {
			WaitRequest
			Timing
		}{Timing: timing}
		if err := decodeInput(data, &input); err != nil {
			return nil, err
		}
		return NewWait(input.WaitRequest, input.Timing)
	case MachineRelaunch:
		input := struct {
			Action Kind `json:"action"`
			RelaunchRequest
			Timing
		}{Action: KindRelaunch, Timing: timing}
		if err := decodeInput(data, &input); err != nil {
			return nil, err
		}
		if input.Action != KindRelaunch && input.Action != KindStart && input.Action != KindPark {
			return nil, Errorf(InvalidInput, "The action is %q: it must be relaunch, start or park.", input.Action)
		}
		return NewRelaunch(input.Action, input.RelaunchRequest, input.Timing)
	case MachineRefresh:
		input := struct {
			RefreshRequest
			// Alarm is the flag's own name.
			Alarm string `json:"alarm"`
			Timing
		}{RefreshRequest: DefaultRefresh(""), Timing: timing}
		if err := decodeInput(data, &input); err != nil {
			return nil, err
		}
		if input.Alarm != "" {
			input.Alarms = append(input.Alarms, input.Alarm)
		}
		return NewRefresh(input.RefreshRequest, input.Timing)
	}
	return nil, Errorf(InvalidInput, "The %s state machine is started by events, not by hand.", machine)
}
