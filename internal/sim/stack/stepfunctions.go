package stack

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"github.com/macwarden/macwarden/internal/engine"
	"github.com/macwarden/macwarden/internal/sim/wire"
)

func (s *Stack) stepFunctions() *wire.Service {
	service := &wire.Service{Name: "states", Protocol: wire.JSON}
	wire.Handle(service, s.startExecution, "StateMachineArn Name Input")
	wire.Handle(service, s.describeExecution, "ExecutionArn")
	wire.Handle(service, s.listExecutions, "StateMachineArn StatusFilter MaxResults NextToken")
	wire.Handle(service, s.stopExecution, "ExecutionArn Error Cause")
	wire.Handle(service, s.sendTaskSuccess, "TaskToken Output")
	wire.Handle(service, s.sendTaskFailure, "TaskToken Error Cause")
	return service
}

func (s *Stack) machineAt(call *wire.Call, arn *string) (*machine, error) {
	if err := call.Authorize(on(aws.ToString(arn))); err != nil {
		return nil, err
	}
	m, ok := s.machines[aws.ToString(arn)]
	if !ok {
		return nil, wire.Errorf("StateMachineDoesNotExist", "State Machine Does Not Exist: '%s'", aws.ToString(arn))
	}
	return m, nil
}

func (s *Stack) executionAt(call *wire.Call, arn *string) (*execution, error) {
	if err := call.Authorize(on(aws.ToString(arn))); err != nil {
		return nil, err
	}
	e, ok := s.byARN[aws.ToString(arn)]
	if !ok {
		return nil, wire.Errorf("ExecutionDoesNotExist", "Execution Does Not Exist: '%s'", aws.ToString(arn))
	}
	return e, nil
}

var executionName = regexp.MustCompile("^[^\\s\\pC<>{}\\[\\]?*\"#%\\\\^|~`$&,;:/]{1,80}$")

func checkPayload(text, codeIfMalformed string) error {
	switch {
	case len(text) > engine.MaxPayloadBytes:
		return wire.Errorf("ValidationException", "The payload must have a length of at most %d.", engine.MaxPayloadBytes)
	case !json.Valid([]byte(text)):
		return wire.Errorf(codeIfMalformed, "The payload is not valid JSON.")
	default:
		return nil
	}
}

func (s *Stack) startExecution(call *wire.Call, in *sfn.StartExecutionInput) (*sfn.StartExecutionOutput, error) {
	m, err := s.machineAt(call, in.StateMachineArn)
	if err != nil {
		return nil, err
	}
	name, input := aws.ToString(in.Name), cmp.Or(aws.ToString(in.Input), "{}")
	if in.Name == nil {
		name = s.newID()
	}
	if !executionName.MatchString(name) {
		return nil, wire.Errorf("InvalidName", "Invalid Name: '%s'", name)
	}
	if err := checkPayload(input, "InvalidExecutionInput"); err != nil {
		return nil, err
	}
	e, exists := s.byARN[s.description.ExecutionARN(m.Name, name)]
	if !exists {
		e = s.start(m, name, input)
	} else if !e.running() || e.input != input { // W2
		return nil, wire.Errorf("ExecutionAlreadyExists", "Execution Already Exists: '%s'", e.arn)
	}
	return &sfn.StartExecutionOutput{ExecutionArn: &e.arn, StartDate: &e.started}, nil
}

func (s *Stack) describeExecution(call *wire.Call, in *sfn.DescribeExecutionInput) (*sfn.DescribeExecutionOutput, error) {
	e, err := s.executionAt(call, in.ExecutionArn)
	if err != nil {
		return nil, err
	}
	return &sfn.DescribeExecutionOutput{
		ExecutionArn: &e.arn, StateMachineArn: new(s.description.MachineARN(e.machine.Name)), Name: &e.name,
		Status: e.status, StartDate: &e.started, StopDate: orNil(e.stopped),
		Input: &e.input, Output: orNil(e.output), Error: orNil(e.failure.Name), Cause: orNil(e.failure.Cause),
	}, nil
}

// listExecutions gives the newest first. Its page token is a place in
// s.executions, which only grows at the end.
func (s *Stack) listExecutions(call *wire.Call, in *sfn.ListExecutionsInput) (*sfn.ListExecutionsOutput, error) {
	m, err := s.machineAt(call, in.StateMachineArn)
	if err != nil {
		return nil, err
	}
	end := len(s.executions)
	if in.NextToken != nil {
		if end, err = strconv.Atoi(*in.NextToken); err != nil || end < 0 || end > len(s.executions) {
			return nil, wire.Errorf("InvalidToken", "Invalid Token: '%s'", *in.NextToken)
		}
	}
	out := &sfn.ListExecutionsOutput{Executions: []types.ExecutionListItem{}}
	for i, e := range slices.Backward(s.executions[:end]) {
		if e.machine != m || in.StatusFilter != "" && in.StatusFilter != e.status {
			continue
		}
		if len(out.Executions) == cmp.Or(int(in.MaxResults), 100) {
			out.NextToken = new(strconv.Itoa(i + 1))
			break
		}
		out.Executions = append(out.Executions, types.ExecutionListItem{
			ExecutionArn: &e.arn, StateMachineArn: in.StateMachineArn, Name: &e.name, Status: e.status, StartDate: &e.started, StopDate: orNil(e.stopped),
		})
	}
	return out, nil
}

func (s *Stack) stopExecution(call *wire.Call, in *sfn.StopExecutionInput) (*sfn.StopExecutionOutput, error) {
	e, err := s.executionAt(call, in.ExecutionArn)
	if err != nil {
		return nil, err
	}
	e.end(types.ExecutionStatusAborted, engine.Error{Name: aws.ToString(in.Error), Cause: aws.ToString(in.Cause)})
	return &sfn.StopExecutionOutput{StopDate: &e.stopped}, nil
}

func (s *Stack) sendTaskSuccess(call *wire.Call, in *sfn.SendTaskSuccessInput) (*sfn.SendTaskSuccessOutput, error) {
	if err := checkPayload(aws.ToString(in.Output), "InvalidOutput"); err != nil {
		return nil, err
	}
	return &sfn.SendTaskSuccessOutput{}, s.complete(call, in.TaskToken, json.RawMessage(*in.Output), nil)
}

func (s *Stack) sendTaskFailure(call *wire.Call, in *sfn.SendTaskFailureInput) (*sfn.SendTaskFailureOutput, error) {
	return &sfn.SendTaskFailureOutput{}, s.complete(call, in.TaskToken, nil, &engine.Error{Name: aws.ToString(in.Error), Cause: aws.ToString(in.Cause)})
}

func (s *Stack) complete(call *wire.Call, name *string, output json.RawMessage, failure error) error {
	if err := call.Authorize(); err != nil {
		return err
	}
	t, ok := s.tokens[aws.ToString(name)]
	if !ok {
		return wire.Errorf("InvalidToken", "Invalid Token: 'Invalid token'")
	}
	if t.closed || !t.execution.running() {
		return wire.Errorf("TaskTimedOut", "Task Timed Out: 'Provided task does not exist anymore'")
	}
	t.closed, t.output, t.failure = true, output, failure
	t.completed.Fire()
	return nil
}
