package account

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

// An invocation is an SSM command on one instance.
type invocation struct {
	commandID, document, comment string
	instance                     *instance
	sent, ended                  time.Time
	status                       ssmtypes.CommandInvocationStatus
	end                          *transition
}

func (v *invocation) running() bool { return v.ended.IsZero() }

// document is the one that a tag names, on the instance or else on its group.
func (i *instance) document(tag string) string {
	if i.member != nil {
		return cmp.Or(i.tags[tag], i.member.group.tags[tag])
	}
	return i.tags[tag]
}

func (a *Account) sendCommand(call *wire.Call, in *ssm.SendCommandInput) (*ssm.SendCommandOutput, error) {
	name := aws.ToString(in.DocumentName)
	arn := name
	if !strings.HasPrefix(name, "arn:") {
		arn = a.arn("ssm", "document/"+name)
	}
	if len(in.InstanceIds) < 1 || len(in.InstanceIds) > 50 || len(aws.ToString(in.Comment)) > 100 {
		return nil, wire.Errorf("ValidationException", "A command takes 1 to 50 instances, and a comment of at most 100 characters.")
	}
	unreachable := wire.Errorf("InvalidInstanceId", "Instances not in a valid state for account")
	accesses := []wire.Access{{Resources: []wire.Resource{{ARN: arn}}}}
	var instances []*instance
	for _, id := range in.InstanceIds {
		i, ok := a.instanceByID[id]
		if !ok || i.state == types.InstanceStateNameTerminated {
			return nil, unreachable
		}
		instances, accesses = append(instances, i), append(accesses, on(i.resource))
	}
	if err := call.Authorize(accesses...); err != nil {
		return nil, err
	}
	if _, ok := a.documents[name]; !ok {
		return nil, wire.Errorf("InvalidDocument", "The document %s does not exist.", name)
	}
	// The agent connects some time after status checks pass (I9).
	if slices.ContainsFunc(instances, func(i *instance) bool {
		return !i.up || a.lacksAgent(i) || a.time.Now().Sub(i.upSince) < time.Duration(a.scenario.Timings.Agent)
	}) {
		return nil, unreachable
	}
	id, now := a.newUUID(), a.time.Now()
	for _, i := range instances {
		a.invoke(&invocation{commandID: id, document: name, comment: aws.ToString(in.Comment), instance: i, sent: now}, in.Parameters, actorOf(call))
	}
	return &ssm.SendCommandOutput{Command: &ssmtypes.Command{
		CommandId: &id, DocumentName: &name, Comment: in.Comment, InstanceIds: in.InstanceIds, RequestedDateTime: &now,
		Status: ssmtypes.CommandStatusPending, TargetCount: int32(len(instances)),
	}}, nil
}

func (a *Account) invoke(v *invocation, parameters map[string][]string, by actor) {
	i, document := v.instance, a.documents[v.document]
	v.status = ssmtypes.CommandInvocationStatusInProgress
	i.invocations, a.invocations = append(i.invocations, v), append(a.invocations, v)
	a.commands[v.commandID] = append(a.commands[v.commandID], v)
	takes, outcome := time.Duration(document.Takes), ssmtypes.CommandInvocationStatusSuccess
	if left := a.jobLeft(i); v.document == i.document(drainTag) && left > 0 && !document.Fails {
		takes = max(takes, left+time.Second)
	}
	if document.Fails || v.document == i.document(readyTag) && i.root().image.given.SetupFails {
		outcome = ssmtypes.CommandInvocationStatusFailed
	}
	if limit, err := time.ParseDuration(strings.Join(parameters["executionTimeout"], "") + "s"); err == nil && limit < takes {
		takes, outcome = limit, ssmtypes.CommandInvocationStatusTimedOut
	}
	if v.document == i.document(drainTag) {
		a.leaveService(i, Draining, by)
		i.drain = v
	}
	v.end = a.after(takes, func() { a.endInvocation(v, outcome) })
}

func (a *Account) endInvocation(v *invocation, status ssmtypes.CommandInvocationStatus) {
	if !v.running() {
		return
	}
	v.end.cancel()
	v.status, v.ended = status, a.time.Now()
	if status != ssmtypes.CommandInvocationStatusSuccess {
		return
	}
	switch i := v.instance; {
	case v.document == i.document(drainTag):
		i.needsDrain = i.inService // An undrain may have overtaken it.
	case v.document == i.document(undrainTag) && i.phase == Draining, v.document == i.document(readyTag) && i.phase != Draining:
		a.enterService(i)
	}
}

// abortCommands is what going down does to the commands that are running.
func (a *Account) abortCommands(i *instance) {
	for _, v := range i.invocations {
		a.endInvocation(v, ssmtypes.CommandInvocationStatusFailed)
	}
	i.needsDrain = false
}

func (a *Account) getCommandInvocation(_ *wire.Call, in *ssm.GetCommandInvocationInput) (*ssm.GetCommandInvocationOutput, error) {
	moment := a.readTime()
	for _, v := range a.commands[aws.ToString(in.CommandId)] {
		if v.instance.id != aws.ToString(in.InstanceId) || moment.Before(v.sent) {
			continue
		}
		code := map[ssmtypes.CommandInvocationStatus]int32{ssmtypes.CommandInvocationStatusInProgress: -1, ssmtypes.CommandInvocationStatusFailed: 1}[v.status]
		return &ssm.GetCommandInvocationOutput{
			CommandId: &v.commandID, InstanceId: &v.instance.id, DocumentName: &v.document, Comment: &v.comment,
			Status: v.status, StatusDetails: new(string(v.status)), ResponseCode: code,
			ExecutionStartDateTime: new(v.sent.Format(time.RFC3339)), StandardOutputContent: new(""), StandardErrorContent: new(""),
		}, nil
	}
	return nil, wire.Errorf("InvocationDoesNotExist", "The command has no invocation on that instance.")
}

func (v *invocation) matches(filter ssmtypes.CommandFilter) (bool, error) {
	value := aws.ToString(filter.Value)
	switch filter.Key {
	case ssmtypes.CommandFilterKeyDocumentName:
		return v.document == value, nil
	case ssmtypes.CommandFilterKeyStatus:
		return string(v.status) == value, nil
	case ssmtypes.CommandFilterKeyInvokedAfter, ssmtypes.CommandFilterKeyInvokedBefore:
		if moment, err := time.Parse(time.RFC3339, value); err == nil {
			return v.sent.Before(moment) == (filter.Key == ssmtypes.CommandFilterKeyInvokedBefore), nil
		}
	}
	return false, wire.Errorf("InvalidFilterKey", "The filter %s=%s is not valid here.", filter.Key, value)
}

func (a *Account) listCommandInvocations(_ *wire.Call, in *ssm.ListCommandInvocationsInput) (*ssm.ListCommandInvocationsOutput, error) {
	candidates, moment := a.invocations, a.readTime()
	if in.CommandId != nil {
		candidates = a.commands[*in.CommandId]
	} else if i, ok := a.instanceByID[aws.ToString(in.InstanceId)]; ok {
		candidates = i.invocations
	}
	var all []ssmtypes.CommandInvocation
	for _, v := range slices.Backward(candidates) {
		listed := !moment.Before(v.sent) && valueOr(in.InstanceId, v.instance.id) == v.instance.id
		for _, filter := range in.Filters {
			matches, err := v.matches(filter)
			if err != nil {
				return nil, err
			}
			listed = listed && matches
		}
		if listed {
			all = append(all, ssmtypes.CommandInvocation{
				CommandId: &v.commandID, InstanceId: &v.instance.id, DocumentName: &v.document, Comment: &v.comment,
				RequestedDateTime: &v.sent, Status: v.status, StatusDetails: new(string(v.status)),
			})
		}
	}
	found, next, err := pageOf(all, pageRule{1, 50, 50}, in.MaxResults, in.NextToken)
	return &ssm.ListCommandInvocationsOutput{CommandInvocations: found, NextToken: next}, err
}

func (a *Account) cancelCommand(call *wire.Call, in *ssm.CancelCommandInput) (*ssm.CancelCommandOutput, error) {
	if err := call.Authorize(); err != nil {
		return nil, err
	}
	invocations, ok := a.commands[aws.ToString(in.CommandId)]
	if !ok {
		return nil, wire.Errorf("InvalidCommandId", "The command %s does not exist.", aws.ToString(in.CommandId))
	}
	for _, v := range invocations {
		if len(in.InstanceIds) == 0 || slices.Contains(in.InstanceIds, v.instance.id) {
			a.endInvocation(v, ssmtypes.CommandInvocationStatusCancelled)
		}
	}
	return &ssm.CancelCommandOutput{}, nil
}
