// Package stack is the deployed stack inside a simulation: Step Functions,
// Lambda, EventBridge, DynamoDB, SNS, SQS and IAM, set up from wiring's table as
// the CDK app sets up the real ones. Like the rest of the simulator it runs on
// one vtime.Scheduler and needs no locks.
package stack

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/engine"
	"github.com/macwarden/macwarden/internal/sim/iam"
	"github.com/macwarden/macwarden/internal/sim/vtime"
	"github.com/macwarden/macwarden/internal/sim/wire"
)

// A Handler is a Lambda function: JSON in, JSON out.
type Handler = func(ctx context.Context, event []byte) ([]byte, error)

// A Sandbox is what Lambda gives a function at a cold start.
type Sandbox struct {
	Function string
	Caller   wire.Caller
	Getenv   func(key string) string
	Log      io.Writer
}

// Options say where the stack is deployed, and what runs in it.
type Options struct {
	Time            *vtime.Scheduler
	Server          *wire.Server
	Random          *rand.Rand
	Region, Account string
	Config          config.Config

	// Definition returns a state machine's ASL, by its name in wiring.
	Definition func(machine string) ([]byte, error)
	// ColdStart returns a handler that will get one invocation at a time.
	ColdStart func(Sandbox) (Handler, error)

	// EventDelay is how late an event can be (W4).
	EventDelay time.Duration
	// DropEvents and DuplicateEvents are probabilities. Schedules are spared.
	DropEvents, DuplicateEvents float64

	// Inspect, if set, sees all text that others could read: payloads, events,
	// notifications and logs.
	Inspect func(where string, text []byte)
	// Announced, if set, hears of each event that the product publishes, before
	// it can be lost.
	Announced func(Event)
	// History, if set, hears each event of each execution.
	History func(machine, execution string, event engine.Event)
}

// A Stack is one deployment.
type Stack struct {
	options     Options
	description wiring.Stack
	// published and parameters are how the functions and the command learn the description.
	published  string
	parameters []wiring.Parameter
	roles      map[string]iam.Role
	machines   map[string]*machine
	functions  map[string]*function
	rules      []rule
	executions []*execution
	byARN      map[string]*execution
	tokens     map[string]*token
	items      map[string]map[string]item
	// undelivered counts the events that a function has yet to finish with.
	undelivered int
	figures     Figures
}

// Deploy registers the stack's services with the server. Its schedules do not
// run until Start.
func Deploy(options Options) (*Stack, error) {
	description := wiring.Stack{
		Format: wiring.StackFormat, Partition: "aws", Region: options.Region, Account: options.Account,
		Table: "macwarden-records", Config: options.Config, Features: wiring.Features,
		DeadLetterQueueURL: fmt.Sprintf("https://sqs.%s.amazonaws.com/%s/%s", options.Region, options.Account, wiring.DeadLetterQueue),
	}
	description.TopicARN = description.ARN("sns", "macwarden-notifications")
	s := &Stack{
		options: options, description: description,
		roles:    map[string]iam.Role{},
		machines: map[string]*machine{}, functions: map[string]*function{},
		byARN: map[string]*execution{}, tokens: map[string]*token{}, items: map[string]map[string]item{},
		figures: newFigures(),
	}
	var err error
	if s.published, s.parameters, err = description.Publish(wiring.Length, "simulated"); err != nil {
		return nil, err
	}
	policies := map[string]wiring.Policy{"": wiring.CommandPolicy(description)}
	for _, f := range wiring.Functions {
		s.functions[f.Name], policies[f.Name] = &function{Function: f}, f.Policy(description)
	}
	for _, name := range slices.Sorted(maps.Keys(policies)) {
		if s.roles[name], err = newRole(policies[name]); err != nil {
			return nil, fmt.Errorf("the role of %s: %w", cmp.Or(name, "the command"), err)
		}
	}
	for _, m := range wiring.Machines {
		definition, err := options.Definition(m.Name)
		if err != nil {
			return nil, err
		}
		loaded, err := engine.Load(definition, m.Substitutions(description.Partition, description.FunctionARN(m.Function)))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.Name, err)
		}
		s.machines[description.MachineARN(m.Name)] = &machine{Machine: m, loaded: loaded}
	}
	if err := s.loadRules(); err != nil {
		return nil, err
	}
	for _, service := range []*wire.Service{s.stepFunctions(), s.eventBridge(), s.dynamoDB(), s.sns(), s.sqs(), s.lambdaService()} {
		options.Server.Register(service)
	}
	options.Server.Restrict(s.Authorize)
	options.Server.Watch(s.countCall)
	return s, nil
}

// Description is what the stack publishes about itself.
func (s *Stack) Description() wiring.Stack { return s.description }

// Parameters are the SSM parameters that are deployed with the stack.
func (s *Stack) Parameters() []wiring.Parameter {
	return append(slices.Clip(s.parameters), wiring.Parameter{Name: wiring.StackParameter, Value: s.published})
}

// Busy reports whether an execution is running or an event is on its way.
func (s *Stack) Busy() bool {
	for _, e := range s.executions {
		if e.running() {
			return true
		}
	}
	return s.undelivered > 0
}

func (s *Stack) inspect(where string, text []byte) {
	if s.options.Inspect != nil && len(text) > 0 {
		s.options.Inspect(where, text)
	}
}

func (s *Stack) chance(probability float64) bool {
	return probability > 0 && s.options.Random.Float64() < probability
}

func (s *Stack) newID() string {
	a, b := s.options.Random.Uint64(), s.options.Random.Uint64()
	return fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", a>>32, a>>16&0xffff, a&0xffff, b>>48, b&0xffffffffffff)
}

func on(arn string) wire.Access { return wire.Access{Resources: []wire.Resource{{ARN: arn}}} }
