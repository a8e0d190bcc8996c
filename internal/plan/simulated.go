package plan

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/deploy/lambdas"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/store"
	"github.com/macwarden/macwarden/statemachines"
)

// Lambdas are the stack's functions, as the simulator runs them.
type Lambdas struct{}

// Lambda implements half of sim.Product.
func (Lambdas) Lambda(name string, process sim.Process) (sim.Handler, error) {
	handler, err := lambdas.New(name, lambdas.Environment{AWS: process.AWS, Clock: process.Clock, Random: process.Random, Getenv: process.Getenv, Log: process.Stdout})
	return sim.Handler(handler), err
}

// Environment is a simulated process's. It reaches nothing of this machine's: no credentials, no records, no configuration.
func Environment(process sim.Process) client.Environment {
	return client.Environment{
		Clock: process.Clock, Random: process.Random, Guard: process.Guard, Say: func(string) {}, Warn: func(string) {}, Word: advice.Text.String,
		AWS: func(_ context.Context, region, _ string) (aws.Config, error) {
			if region != "" && region != process.AWS.Region {
				return aws.Config{}, fleet.Errorf(fleet.InvalidInput, "The simulated account is in %s, not in %s.", process.AWS.Region, region)
			}
			return process.AWS, nil
		},
		State: func() (store.Local, string, error) { return process.State, "the simulated state folder", nil },
		Config: func(string) (config.Config, error) {
			return config.Parse(config.FileName, []byte(process.Getenv("MACWARDEN_CONFIG_TEXT")))
		},
	}
}

// A product has one function in the place of a command line.
type product struct {
	Lambdas
	do func(context.Context, sim.Process)
}

func (p product) Command(ctx context.Context, process sim.Process, _ []string) int {
	p.do(ctx, process)
	return 0
}

// enter calls do with a client of a simulation of the account. The client gets skipping as its clock, if that is not nil.
func (s setting) enter(ctx context.Context, engine client.Engine, skipping *skippingClock, do func(context.Context, *client.Client) error) (*sim.Result, error) {
	var failure error
	inside := product{do: func(ctx context.Context, process sim.Process) {
		if skipping != nil {
			skipping.Clock, skipping.quiet, process.Clock = process.Clock, process.Quiet, skipping
		}
		var c *client.Client
		if c, failure = Environment(process).On(engine).Connect(ctx); failure == nil {
			failure = do(ctx, c)
		}
	}}
	result, err := sim.Run(ctx, s.scenario(), sim.Options{Product: inside, Definition: statemachines.Definition, Seed: 1, Start: s.Start, Copy: &s.Copy, Quick: true})
	return result, errors.Join(err, failure)
}
