package sim

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/macwarden/macwarden/documents"
	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/sim/account"
	"github.com/macwarden/macwarden/internal/sim/stack"
	"github.com/macwarden/macwarden/internal/sim/wire"
	"github.com/macwarden/macwarden/internal/store"
	"github.com/macwarden/macwarden/statemachines"
)

// A deployment is the deployed stack, plugged into a World.
type deployment struct {
	*stack.Stack
	world *World
	// newest is the id of the last operation that was announced, by target.
	newest map[string]string
}

// deploy returns once the watcher has had its first look, as it has long before
// anything happens in a real account.
func deploy(w *World) (*deployment, error) {
	if w.Product == nil {
		return nil, errors.New("this simulation has no product")
	}
	d := &deployment{world: w, newest: map[string]string{}}
	definition := w.run.options.Definition
	if definition == nil {
		definition = statemachines.Definition
	}
	var err error
	d.Stack, err = stack.Deploy(stack.Options{
		Time: w.Time, Server: w.Server, Random: w.Random, Region: w.Scenario.Region(), Account: account.ID,
		Config: allowingTheRest(w.Scenario.Config).Deployed(), Definition: definition, ColdStart: d.coldStart,
		EventDelay: time.Duration(w.Scenario.Timings.Stale), DropEvents: w.Scenario.Faults.DropEvents, DuplicateEvents: w.Scenario.Faults.DuplicateEvents,
		Inspect: w.Account.CheckForUserData, Announced: d.announced, History: w.run.options.History,
	})
	if err != nil {
		return nil, err
	}
	parameters := ssm.NewFromConfig(w.Server.Config(wire.Caller{Outsider: true}))
	for _, parameter := range d.Parameters() {
		if _, err := parameters.PutParameter(w.Context, &ssm.PutParameterInput{Name: &parameter.Name, Value: &parameter.Value}); err != nil {
			return nil, err
		}
	}
	for _, document := range documents.All() {
		w.Account.SupplyDocument(document.Name)
	}
	w.Account.OnEvent = func(event account.Event) {
		d.Emit(stack.Event{Source: event.Source, DetailType: event.DetailType, Resources: event.Resources, Detail: event.Detail})
	}
	w.Account.Invoke = d.InvokeAs
	faults := w.Server.Faults
	w.Server.Faults = wire.Faults{}
	err = w.Time.Run(w.Context, d.Start())
	w.Server.Faults = faults
	return d, err
}

// allowingTheRest opens each list that the scenario's configuration leaves out.
// A scenario about Denied gives the list, even as [].
func allowingTheRest(c config.Config) config.Config {
	a := &c.Allow
	for _, list := range []*[]string{&a.Roles, &a.ImageOwners, &a.ImageParameters, &a.LaunchTemplates, &a.ResourceGroups, &a.Documents, &a.DNSZones, &a.Keys} {
		if *list == nil {
			*list = []string{"*"}
		}
	}
	return c
}

func (d *deployment) coldStart(sandbox stack.Sandbox) (stack.Handler, error) {
	process := d.world.NewProcess(sandbox.Caller)
	process.Getenv, process.Stdout, process.Stderr, process.State = sandbox.Getenv, sandbox.Log, sandbox.Log, nil
	return d.world.Product.Lambda(sandbox.Function, process)
}

func (d *deployment) announced(event stack.Event) {
	var operation OperationEvent
	if event.DetailType == wiring.OperationStateChange && json.Unmarshal(event.Detail, &operation) == nil {
		if operation.Status == "running" {
			d.newest[operation.Target] = operation.OperationID
		}
		// The relaunches of a rollout are part of one run step, as they are on the local engine.
		if operation.Parent == "" {
			d.world.Report(operation)
		}
	}
}

func (d *deployment) abort(target string) error {
	if !d.Abort(d.newest[target], target) {
		return fmt.Errorf("no execution is working on %s", target)
	}
	return nil
}

func (d *deployment) table() store.Backend {
	client := dynamodb.NewFromConfig(d.world.Server.Config(wire.Caller{Outsider: true}))
	return store.NewDynamo(client, d.Description().Table, d.world.Time)
}
