// Package infra is macwarden's public API: AWS CDK constructs in Go. Warden is
// the stack that runs macwarden unattended, and Fleet is a group that it looks after.
package infra

import (
	"encoding/json"
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsssm"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsstepfunctions"
	"github.com/aws/constructs-go/constructs/v10"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/version"
)

// The configuration's types, for those who write it in Go instead of YAML.
type (
	Config = config.Config
	Allow  = config.Allow
	Pool   = config.Pool
	Prices = config.Prices
	Notify = config.Notify

	Capacity    = config.Capacity
	Shift       = config.Shift
	Queue       = config.Queue
	Buildkite   = config.Buildkite
	QueueMetric = config.QueueMetric
)

// LoadConfig reads and validates a macwarden.yaml.
func LoadConfig(path string) (Config, error) { return config.Load(path) }

// WardenProps configures a Warden. The zero value is valid.
type WardenProps struct {
	Config Config
}

// A Warden is the watcher, the dispatcher and the state machines, with their
// records, rules, alarms and dashboard. Its parts have fixed names, so an
// account can have one in each Region. It owns no instance and no host.
type Warden struct {
	constructs.Construct

	// Table holds operation records. It outlives the stack.
	Table awsdynamodb.Table
	// Topic gets failures and alarms.
	Topic awssns.Topic
	// DeadLetters gets the events that could not be handled.
	DeadLetters awssqs.Queue
	// Functions and StateMachines are by short name, such as "watcher" and "relaunch".
	Functions     map[string]awslambda.Function
	StateMachines map[string]awsstepfunctions.StateMachine

	config      Config
	key         awskms.IKey
	description wiring.Stack
	// published is the description as it is deployed; configParameters hold what does not fit there.
	published        string
	configParameters []awsssm.StringParameter
}

// NewWarden adds a Warden to scope. It compiles the Lambda functions with the
// go command, unless the CDK says that this stack's assets are not needed.
func NewWarden(scope constructs.Construct, id string, props WardenProps) (*Warden, error) {
	if err := props.Config.Validate(); err != nil {
		return nil, err
	}
	w := &Warden{
		Construct:     constructs.NewConstruct(scope, &id),
		Functions:     map[string]awslambda.Function{},
		StateMachines: map[string]awsstepfunctions.StateMachine{},
		config:        props.Config.Deployed(),
	}
	if w.config.KMSKeyARN != "" {
		w.key = awskms.Key_FromKeyArn(w.Construct, new("Key"), &w.config.KMSKeyARN)
	}
	applyBoundary(w.Construct, w.config.PermissionsBoundary)
	w.addTable()
	w.addTopic()
	w.addDeadLetters()
	for _, add := range []func() error{w.describe, w.addFunctions, w.addStateMachines} {
		if err := add(); err != nil {
			return nil, err
		}
	}
	w.addDocuments()
	w.addRules()
	w.addAlarms()
	w.addDashboard()
	w.publishDescription()
	w.exportToFleets()
	return w, nil
}

func (w *Warden) describe() error {
	stack := awscdk.Stack_Of(w.Construct)
	w.description = wiring.Stack{
		Format: wiring.StackFormat, Region: *stack.Region(), Account: *stack.Account(), Partition: *stack.Partition(),
		Table: *w.Table.TableName(), TopicARN: *w.Topic.TopicArn(), DeadLetterQueueURL: *w.DeadLetters.QueueUrl(),
		Config: w.config, Features: wiring.Features, Version: version.String(), DeployedWith: wiring.CDK, Name: *stack.StackName(),
	}
	published, parameters, err := w.description.Publish(deployedLength, revisionOf(w.Construct, w.config))
	w.published = published
	for n, parameter := range parameters {
		w.configParameters = append(w.configParameters, awsssm.NewStringParameter(w.Construct, new(fmt.Sprint("Config", n+1)), &awsssm.StringParameterProps{
			ParameterName: &parameter.Name, Description: new("A part of macwarden's configuration"), StringValue: &parameter.Value,
		}))
	}
	return err
}

// publishDescription comes last, and goes first, so that the command never
// finds a stack whose state machines are missing.
func (w *Warden) publishDescription() {
	parameter := awsssm.NewStringParameter(w.Construct, new("Description"), &awsssm.StringParameterProps{
		ParameterName: new(wiring.StackParameter),
		Description:   new("How the macwarden command finds the deployed stack"),
		StringValue:   &w.published,
	})
	w.afterStateMachines(parameter)
}

// exportToFleets exports both whether or not there is a fleet: the Warden is
// deployed first, and could not drop an export that a fleet still uses.
func (w *Warden) exportToFleets() {
	awscdk.NewCfnOutput(w.Construct, new("HookHandler"), &awscdk.CfnOutputProps{
		ExportName: new(wiring.HookHandlerExport), Value: new(wiring.NamePrefix + operation.MachineLifecycle),
		Description: new("The state machine that answers the fleets' hooks"),
	})
	awscdk.NewCfnOutput(w.Construct, new("FleetTopic"), &awscdk.CfnOutputProps{
		ExportName: new(wiring.TopicExport), Value: w.Topic.TopicArn(), Description: new("Where a deleted fleet names the hosts that are still billed"),
	})
}

func (w *Warden) afterStateMachines(construct constructs.Construct) {
	for _, machine := range wiring.Machines {
		construct.Node().AddDependency(w.StateMachines[machine.Name])
	}
}

// asObject turns one of wiring's documents into the untyped form that jsii takes.
func asObject(document any) *map[string]any {
	var object map[string]any
	text, err := json.Marshal(document)
	if err == nil {
		err = json.Unmarshal(text, &object)
	}
	if err != nil {
		panic(fmt.Sprintf("infra: %T is not a JSON object: %v", document, err))
	}
	return &object
}
