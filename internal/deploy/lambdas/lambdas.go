// Package lambdas assembles the stack's functions. functions/warden and the
// simulator both get their handlers here.
package lambdas

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"

	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/cloud/deployed"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/events"
	"github.com/macwarden/macwarden/internal/steps"
	"github.com/macwarden/macwarden/internal/wording"
)

// A Handler takes an event and answers, both in JSON.
type Handler func(ctx context.Context, event []byte) ([]byte, error)

// Invoke implements lambda.Handler.
func (h Handler) Invoke(ctx context.Context, event []byte) ([]byte, error) { return h(ctx, event) }

// An Environment is the world as a function finds it.
type Environment struct {
	AWS    aws.Config
	Clock  clock.Clock
	Random io.Reader
	Getenv func(key string) string
	Log    io.Writer
}

// Main runs in Lambda. It goes by the function's name, which unlike its other
// settings cannot change a moment before or after its code does.
func Main() {
	name := strings.TrimPrefix(os.Getenv("AWS_LAMBDA_FUNCTION_NAME"), wiring.NamePrefix)
	config, err := awsconfig.LoadDefaultConfig(context.Background())
	var handler Handler
	if err == nil {
		handler, err = New(name, Environment{AWS: config, Clock: clock.Real{}, Random: rand.Reader, Getenv: os.Getenv, Log: os.Stdout})
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s cannot start: %v\n", name, err)
		os.Exit(1)
	}
	lambda.Start(handler)
}

// New returns the handler of the function of that name in wiring.
func New(name string, env Environment) (Handler, error) {
	account := cloud.New(env.AWS, env.Clock)
	if name == wiring.TerminationPolicy {
		// It has two seconds, its cold start included, and so reads nothing of the stack.
		return func(ctx context.Context, event []byte) ([]byte, error) {
			return events.ChooseTerminations(ctx, account, event)
		}, nil
	}
	description, err := deployed.Read(context.Background(), account, env.Getenv(wiring.StackVariable))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", wiring.StackVariable, err)
	}
	warden := events.NewWarden(account, deployed.Open(account, description), env.Clock, env.Random, slog.New(slog.NewJSONHandler(env.Log, nil)))
	nothing := []byte("null")
	switch name {
	case wiring.Watcher:
		return func(ctx context.Context, _ []byte) ([]byte, error) { return nothing, warden.Sweep(ctx) }, nil
	case wiring.Dispatcher:
		return func(ctx context.Context, event []byte) ([]byte, error) { return nothing, warden.Dispatch(ctx, event) }, nil
	}
	for _, machine := range wiring.Machines {
		if machine.Function == name {
			return func(ctx context.Context, task []byte) ([]byte, error) {
				return warden.Serve(ctx, machine.Name, task, word)
			}, nil
		}
	}
	return nil, fmt.Errorf("there is no function %q", name)
}

// word is for people who read an execution's output or cause, and have the command.
func word(result *steps.Result) {
	if result.Error = wording.Error(result.Error); result.Summary != nil {
		*result.Summary = wording.Summary(*result.Summary)
	}
}
