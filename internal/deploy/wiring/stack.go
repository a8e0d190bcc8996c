// Package wiring is the one table of what is deployed: functions, state
// machines, rules, alarms and IAM statements. The CDK app, the plain template and the Terraform
// module are made from it, and the simulator routes events and denies calls by it.
package wiring

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/config"
)

const (
	// StackFormat changes when a command can no longer work with an older stack.
	StackFormat = 1
	// FormatWithParameters is that of a stack with ConfigParameters, which a
	// command that knows only StackFormat would take for one that allows nothing.
	FormatWithParameters = 2
	// StackVariable is the environment variable in which a Lambda finds its Stack.
	StackVariable = "MACWARDEN_STACK"
	// StackParameter is the SSM parameter in which the command finds it.
	StackParameter = "/macwarden/stack"
	// NamePrefix begins each fixed name. There is one stack per account and Region.
	NamePrefix = "macwarden-"
	// DeadLetterQueue is the name of the queue for events that were not handled.
	DeadLetterQueue = NamePrefix + "dead-letters"
	// DeadLetterRetention is the longest that SQS keeps a message.
	DeadLetterRetention = 14 * 24 * time.Hour

	// HookHandlerExport is in each fleet's hooks, so that CloudFormation refuses
	// to delete the stack while a fleet needs it.
	HookHandlerExport = NamePrefix + "hook-handler"
	// TopicExport is where a deleted fleet names the hosts that are still billed.
	TopicExport = NamePrefix + "topic"
)

// A Tool is what a stack was deployed with, and so what has to update or delete it.
type Tool string

// The tools. A stack that names none is the CDK's.
const (
	CDK            Tool = "cdk"
	CloudFormation Tool = "cloudformation"
	Terraform      Tool = "terraform"
)

// A Feature is something that a command may count on only if the deployed functions have it.
type Feature string

// The features.
const (
	// TableSettings are settings that are read from the table.
	TableSettings Feature = "table-settings"
	// SharedRecords are operations in the table that the embedded engine runs.
	SharedRecords Feature = "shared-records"
	// CapacityPolicies are those under the key capacity, which an earlier stack would ignore.
	CapacityPolicies Feature = "capacity-policies"
)

// Features are those of this version's functions.
var Features = []Feature{TableSettings, SharedRecords, CapacityPolicies}

// A Stack says where one deployment's parts are, and how it was configured.
type Stack struct {
	Format             int           `json:"format"`
	Region             string        `json:"region"`
	Account            string        `json:"account"`
	Partition          string        `json:"partition"`
	Table              string        `json:"table"`
	TopicARN           string        `json:"topicArn"`
	DeadLetterQueueURL string        `json:"deadLetterQueueUrl"`
	Config             config.Config `json:"config"`
	// ConfigParameters name the SSM parameters that hold Config in pieces, if it is large.
	ConfigParameters []string  `json:"configParameters,omitempty"`
	Features         []Feature `json:"features,omitempty"`
	// Version is macwarden's, and Name is that of the CloudFormation stack, if there is one.
	Version      string `json:"version,omitempty"`
	DeployedWith Tool   `json:"deployedWith,omitempty"`
	Name         string `json:"stackName,omitempty"`
	// Adopted is the existing group that a fleet's own stack looks after.
	Adopted string `json:"-"`
}

// Has reports whether the stack's functions have a feature.
func (s Stack) Has(feature Feature) bool { return slices.Contains(s.Features, feature) }

// ParseStack reads the value of StackVariable or StackParameter.
func ParseStack(text string) (Stack, error) {
	var s Stack
	err := json.Unmarshal([]byte(text), &s)
	switch {
	case s.Format > FormatWithParameters:
		return Stack{}, fmt.Errorf("the deployed stack has format %d, and this macwarden reads up to format %d; upgrade macwarden", s.Format, FormatWithParameters)
	case err != nil:
		return Stack{}, fmt.Errorf("the stack's description is damaged (%w); deploy the stack again", err)
	case s.Format < 1 || s.Region == "" || s.Account == "" || s.Partition == "" || s.Table == "":
		return Stack{}, errors.New("the stack's description is incomplete; deploy the stack again")
	}
	return s, nil
}

// JSON is the form that ParseStack reads.
func (s Stack) JSON() string { return parameterText(s) }

// parameterText is JSON without {{, which SSM refuses and CloudFormation would take for a
// reference to a secret. Two braces can open together only inside a string.
func parameterText[Value Stack | config.Config](value Value) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("wiring: %v", err)) // only a price that is not a number
	}
	return bracePair.ReplaceAllStringFunc(string(text), func(braces string) string { return strings.Repeat(`\u007b`, len(braces)) })
}

var bracePair = regexp.MustCompile(`\{\{+`)

// ARN names a resource in the stack's account and Region.
func (s Stack) ARN(service, resource string) string {
	return s.arnIn(s.Account, service, resource)
}

func (s Stack) arnIn(account, service, resource string) string {
	return strings.Join([]string{"arn", s.Partition, service, s.Region, account, resource}, ":")
}

// MachineARN takes a machine's name in the table, such as "relaunch".
func (s Stack) MachineARN(machine string) string {
	return s.ARN("states", "stateMachine:"+NamePrefix+machine)
}

// ExecutionARN is known before the execution starts, since its name is ours.
func (s Stack) ExecutionARN(machine, execution string) string {
	return s.ARN("states", "execution:"+NamePrefix+machine+":"+execution)
}

// FunctionARN takes a function's name in the table, such as "watcher".
func (s Stack) FunctionARN(function string) string {
	return s.ARN("lambda", "function:"+NamePrefix+function)
}

// TableARN names the table of records.
func (s Stack) TableARN() string { return s.ARN("dynamodb", "table/"+s.Table) }

// EventBusARN names the default bus, the only one that gets AWS's own events.
func (s Stack) EventBusARN() string { return s.ARN("events", "event-bus/default") }

// DeadLetterQueueARN names the queue at DeadLetterQueueURL.
func (s Stack) DeadLetterQueueARN() string { return s.ARN("sqs", DeadLetterQueue) }
