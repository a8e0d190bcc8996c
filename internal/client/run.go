package client

import (
	"context"
	"errors"

	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/cloud/retry"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// A Progress is shown an operation as it goes on.
type Progress interface {
	Show(op operation.Operation)
	// Say tells of something that is not in the operation's log.
	Say(text string)
	Close()
}

// A runner calls admit, which stores the record, and then runs the operation on
// its engine. It returns the record as it last saw it.
type runner interface {
	run(ctx context.Context, op operation.Operation, admit func(context.Context) error, detach bool, progress Progress) (operation.Operation, error)
}

// Run admits an identified draft and runs it, with no question asked.
func (c *Client) Run(ctx context.Context, draft operation.Operation, options Options) (operation.Operation, error) {
	return c.run(ctx, draft, options, func(ctx context.Context) error { return c.Registry.Admit(ctx, draft) })
}

func (c *Client) resume(ctx context.Context, op operation.Operation, options Options, adjust func()) (operation.Operation, error) {
	return c.run(ctx, op, options, func(ctx context.Context) error {
		return c.Registry.Readmit(ctx, op, func() {
			options.Timing(&op.Head().Timing)
			adjust()
		})
	})
}

func (c *Client) mayDetach(options Options) error {
	if options.Detach && !c.Deployed() {
		return fleet.Invalid(advice.Detach, "needs the deployed stack: the local engine runs in this process.").Try("Leave that out, or deploy one with: %s", advice.Deploy)
	}
	return nil
}

func (c *Client) run(ctx context.Context, op operation.Operation, options Options, admit func(context.Context) error) (operation.Operation, error) {
	if err := c.mayDetach(options); err != nil {
		return nil, err
	}
	head, progress, admitted := op.Head(), options.Watch(op), false
	defer progress.Close()
	defer c.Cloud.Retrier.OnSilence(c.env.Patience, c.env.Warn)
	op, err := c.runner.run(ctx, op, func(ctx context.Context) error {
		err := admit(ctx)
		// A resumed operation has its own timeout.
		c.Cloud.Retrier.OnSilence(head.Timing.Timeout.D(), progress.Say)
		if admitted = err == nil; admitted && head.Kind != operation.KindWait && head.Runs == 1 {
			progress.Say("Operation " + string(head.ID) + " has begun.")
		}
		return err
	}, options.Detach, progress)
	if !admitted {
		return nil, err
	}
	return op, c.leftRunning(op.Head(), err)
}

// leftRunning says where an operation stands when its client has to stop before it has ended.
func (c *Client) leftRunning(op *operation.Header, err error) error {
	if err == nil || op.Kind == operation.KindWait && !c.Deployed() {
		return err
	}
	failure := Explain(err)
	if outage, ok := retry.AsOutage(err); ok && outage.Credentials {
		failure = fleet.Errorf(fleet.Denied, "Paused: %s.", outage)
	} else if !ok && !errors.Is(err, context.Canceled) {
		return failure
	}
	if c.Deployed() {
		failure = failure.Then("Operation %s goes on in AWS.", op.ID).Then("Follow it with: %s", advice.On(advice.Follow, op.ID))
	} else {
		failure = failure.Then("Operation %s stopped while %s, and nothing is lost.", op.ID, op.Phase.Activity()).Then("To go on, ask for the same change again, or use: %s", advice.On(advice.Resume, op.ID))
	}
	return failure.Then("Or end it with: %s", advice.On(advice.Cancel, op.ID))
}

// stackRunner runs operations on Step Functions.
type stackRunner struct{ *Client }

func (s stackRunner) run(ctx context.Context, op operation.Operation, admit func(context.Context) error, detach bool, progress Progress) (operation.Operation, error) {
	if err := admit(ctx); err != nil {
		return op, err
	}
	err := s.Stack.StartExecution(ctx, op.Head())
	if _, refused := cloud.AsRefusal(err); refused && op.Head().Phase == operation.PhaseCheck {
		// Left open, it would be started by the watcher after its client had been told that it failed.
		op.Head().End(cloud.Explain(err).AndUnchanged(), s.Clock.Now())
		return op, s.Registry.Close(ctx, op)
	}
	if err != nil || detach {
		return op, err
	}
	return s.records().wait(ctx, op, progress)
}
