// Package deployed reaches the deployed stack's own services: its table, state
// machines, event bus, topic and queue.
package deployed

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	eventtypes "github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/aws-sdk-go-v2/service/sfn"
	sfntypes "github.com/aws/aws-sdk-go-v2/service/sfn/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/cloud/retry"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// A Stack is the deployed stack's own parts.
type Stack struct {
	wiring.Stack
	config aws.Config
	sfn    *sfn.Client
	events *eventbridge.Client
}

// Open returns the parts that a description names.
func Open(account *cloud.Account, description wiring.Stack) *Stack {
	account.SetID(description.Account)
	config := account.Config()
	return &Stack{Stack: description, config: config, sfn: sfn.NewFromConfig(config), events: eventbridge.NewFromConfig(config)}
}

// Find looks for a deployed stack; nil if there is none.
func Find(ctx context.Context, account *cloud.Account) (*Stack, error) {
	text, found, err := account.Parameter(ctx, wiring.StackParameter)
	if err != nil || !found {
		return nil, err
	}
	description, err := Read(ctx, account, text)
	if _, lost := retry.AsOutage(err); lost {
		return nil, err
	}
	if err != nil {
		return nil, fleet.Errorf(fleet.Failed, "The parameter %s cannot be used: %s.", wiring.StackParameter, err)
	}
	return Open(account, description), nil
}

// Read reads a stack's description, and the parameters that hold its configuration if that is large.
func Read(ctx context.Context, account *cloud.Account, text string) (wiring.Stack, error) {
	description, err := wiring.ParseStack(text)
	if err != nil {
		return description, err
	}
	err = description.ReadConfig(func(name string) (string, error) {
		piece, found, err := account.Parameter(ctx, name)
		if err == nil && !found {
			err = fmt.Errorf("the parameter %s, which holds part of the stack's configuration, is missing; deploy the stack again", name)
		}
		return piece, err
	})
	return description, err
}

// Dynamo is a client for the stack's table.
func (s *Stack) Dynamo() *dynamodb.Client { return dynamodb.NewFromConfig(s.config) }

// StartExecution starts the execution that a record names, unless that exists (W2).
func (s *Stack) StartExecution(ctx context.Context, op *operation.Header) error {
	_, err := s.sfn.StartExecution(ctx, &sfn.StartExecutionInput{StateMachineArn: aws.String(s.MachineARN(op.Kind.Machine())), Name: aws.String(op.Execution), Input: aws.String(string(op.Input()))})
	return cloud.Ignoring(err, "ExecutionAlreadyExists")
}

// An ExecutionStatus is Step Functions' word for it; empty if there is no such execution.
type ExecutionStatus string

// The statuses that matter to us.
const (
	ExecutionRunning ExecutionStatus = "RUNNING"
	ExecutionAborted ExecutionStatus = "ABORTED"
)

// ExecutionStatus reads one execution's status.
func (s *Stack) ExecutionStatus(ctx context.Context, machine, name string) (ExecutionStatus, error) {
	out, err := s.sfn.DescribeExecution(ctx, &sfn.DescribeExecutionInput{ExecutionArn: aws.String(s.ExecutionARN(machine, name))})
	if err != nil {
		return "", cloud.Ignoring(err, "ExecutionDoesNotExist")
	}
	return ExecutionStatus(out.Status), nil
}

// RunningExecutions lists a machine's running executions by name. It may lag.
func (s *Stack) RunningExecutions(ctx context.Context, machine string) ([]string, error) {
	var names []string
	input := &sfn.ListExecutionsInput{StateMachineArn: aws.String(s.MachineARN(machine)), StatusFilter: sfntypes.ExecutionStatusRunning, MaxResults: 1000}
	for pages := sfn.NewListExecutionsPaginator(s.sfn, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, execution := range page.Executions {
			names = append(names, aws.ToString(execution.Name))
		}
	}
	return names, nil
}

// Wake completes a task token. One whose task has ended is no error.
func (s *Stack) Wake(ctx context.Context, token string) error {
	_, err := s.sfn.SendTaskSuccess(ctx, &sfn.SendTaskSuccessInput{TaskToken: aws.String(token), Output: aws.String("{}")})
	return cloud.Ignoring(err, "TaskTimedOut", "TaskDoesNotExist", "InvalidToken")
}

// An Event is one of our own, with its detail as JSON.
type Event struct {
	DetailType string
	Detail     []byte
}

// PutEvents publishes events. The call takes ten, and fails them one by one with HTTP 200 (W4).
func (s *Stack) PutEvents(ctx context.Context, events ...Event) error {
	const perCall, tries = 10, 5
	for batch := range slices.Chunk(events, perCall) {
		var entries []eventtypes.PutEventsRequestEntry
		for _, event := range batch {
			entries = append(entries, eventtypes.PutEventsRequestEntry{Source: aws.String(wiring.EventSource), DetailType: aws.String(event.DetailType), Detail: aws.String(string(event.Detail))})
		}
		for try := 1; len(entries) > 0; try++ {
			out, err := s.events.PutEvents(ctx, &eventbridge.PutEventsInput{Entries: entries})
			if err != nil {
				return err
			}
			var failed []eventtypes.PutEventsRequestEntry
			for i, result := range out.Entries {
				if result.ErrorCode == nil {
					continue
				}
				if try == tries {
					return fmt.Errorf("EventBridge refused an event %d times: %s", tries, aws.ToString(result.ErrorCode))
				}
				failed = append(failed, entries[i])
			}
			entries = failed
		}
	}
	return nil
}

// DeadLetter keeps an event that could not be handled, with the reason.
func (s *Stack) DeadLetter(ctx context.Context, event []byte, reason string) error {
	_, err := sqs.NewFromConfig(s.config).SendMessage(ctx, &sqs.SendMessageInput{
		QueueUrl: aws.String(s.DeadLetterQueueURL), MessageBody: aws.String(queueable(string(event))),
		MessageAttributes: map[string]sqstypes.MessageAttributeValue{"ErrorMessage": {DataType: aws.String("String"), StringValue: aws.String(queueable(reason))}},
	})
	return err
}

// queueable replaces the characters that SQS refuses, which are those that XML has no way to write.
func queueable(message string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
			return unicode.ReplacementChar
		}
		return r
	}, message)
}
