package client

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
)

// Options say how an operation is run for a front end.
type Options struct {
	// Timing changes the timing that the engine gives it, or that it already has.
	Timing func(*fleet.Timing)
	// Detach returns as soon as the stack has the operation.
	Detach bool
	// Confirm is shown what the checks found, before anything is changed. An error stops the work.
	Confirm func(context.Context, Plan) error
	// Watch begins to show an operation's progress.
	Watch func(operation.Operation) Progress
}

// A Plan is a draft, and what its checks found: a job, a refresh or a rollout, or none if they refused it.
type Plan struct {
	Draft   operation.Operation
	Job     *job.Job
	Refresh *asg.Refresh
	Rollout *standalone.Rollout
}

// Passed reports whether the checks have let the draft through.
func (p Plan) Passed() bool { return p.Job != nil || p.Refresh != nil || p.Rollout != nil }

// changesAnything reports whether there is something to ask about.
func (p Plan) changesAnything() bool {
	return p.Job != nil && !p.Job.Done() || p.Refresh != nil && !p.Refresh.Idle() || p.Rollout != nil && p.Rollout.Total > 0
}

// Strategy is empty if there is none to choose.
func (p Plan) Strategy() fleet.Strategy {
	switch {
	case p.Job != nil:
		return p.Job.Strategy
	case p.Refresh != nil:
		return p.Refresh.Strategy
	case p.Rollout != nil:
		return p.Rollout.Strategy
	}
	return ""
}

// Plan runs a draft's checks, without the dry runs that need permission to change things.
func (c *Client) Plan(ctx context.Context, draft operation.Operation, options Options) (Plan, error) {
	draft, err := c.throughGroup(ctx, draft)
	if err == nil {
		err = c.Identify(ctx, draft, options)
	}
	if err != nil {
		return Plan{}, err
	}
	plan, err := c.check(ctx, draft, false)
	if problem, _ := fleet.AsError(err); problem != nil && problem.Code == fleet.Busy {
		// The checks take any operation's tag for that of another machine.
		err = cmp.Or(c.Held(ctx, draft), err)
	}
	return plan, err
}

// Held refuses a draft whose target is locked by an operation in this client's records.
func (c *Client) Held(ctx context.Context, draft operation.Operation) error {
	prior, err := c.Registry.Prior(ctx, draft)
	if err != nil || prior == nil || !prior.Head().Running() {
		return err
	}
	head := prior.Head()
	return fleet.Errorf(fleet.Busy, "Operation %s was making this change to %s, and was interrupted.", head.ID, head.Target).Try("Finish it with: %s", advice.On(advice.Resume, head.ID))
}

// Start carries out a draft, or takes up the interrupted operation that it repeats. The
// record that it returns has ended, unless there is an error or options.Detach is set.
func (c *Client) Start(ctx context.Context, draft operation.Operation, options Options) (operation.Operation, error) {
	draft, err := c.throughGroup(ctx, draft)
	if err != nil {
		return nil, unchanged(err)
	}
	op, err := c.start(ctx, draft, options)
	return c.withRelease(ctx, op, err)
}

func (c *Client) withRelease(ctx context.Context, op operation.Operation, err error) (operation.Operation, error) {
	if err == nil && op.Head().Status == operation.StatusSucceeded {
		err = c.releaseMarked(ctx, op)
	}
	return op, err
}

func (c *Client) start(ctx context.Context, draft operation.Operation, options Options) (operation.Operation, error) {
	if err := c.mayDetach(options); err != nil {
		return nil, err
	}
	if err := c.Identify(ctx, draft, options); err != nil {
		return nil, err
	}
	switch prior, err := c.Registry.Prior(ctx, draft); {
	case err != nil:
		return nil, err
	case prior != nil && (prior.Head().Running() || prior.Resumable()):
		return c.resume(ctx, prior, options, func() {})
	case prior != nil:
		c.env.Say(fmt.Sprintf("Operation %s has already done this.", prior.Head().ID))
		return prior, nil
	}
	// The stack's permissions are not the caller's; its own Check state makes the dry runs.
	plan, err := c.check(ctx, draft, !c.Deployed())
	if err == nil && plan.changesAnything() {
		err = options.Confirm(ctx, plan)
	}
	if err != nil {
		return nil, unchanged(err)
	}
	draft.Head().Confirmed = plan.Strategy()
	return c.Run(ctx, draft, options)
}

// SameWork is the operation that has begun what a draft asks for, and not ended; nil if there is none.
func (c *Client) SameWork(ctx context.Context, draft operation.Operation, options Options) (operation.Operation, error) {
	if err := cmp.Or(c.mayDetach(options), c.Identify(ctx, draft, options)); err != nil {
		return nil, err
	}
	holder, err := c.Registry.Holder(ctx, draft.LockKey())
	if holder == nil || !operation.SameWork(holder, draft) {
		return nil, err
	}
	return holder, err
}

// StartOrJoin is Start, except that it follows an operation which is doing the same work already.
func (c *Client) StartOrJoin(ctx context.Context, draft operation.Operation, options Options) (operation.Operation, error) {
	switch same, err := c.SameWork(ctx, draft, options); {
	case err != nil:
		return nil, err
	case same == nil:
		return c.Start(ctx, draft, options)
	default:
		op, err := (&Record{same, c.records(), c.env}).seeThrough(ctx, options)
		return c.withRelease(ctx, op, err)
	}
}

// Identify gives a draft its timing, its id, its account and who asks for it.
func (c *Client) Identify(ctx context.Context, draft operation.Operation, options Options) error {
	draft.Head().Timing = c.Timing
	options.Timing(&draft.Head().Timing)
	if err := c.Registry.Identify(ctx, draft.Head()); err != nil || draft.Head().Kind == operation.KindWait {
		return err
	}
	caller, err := c.Cloud.Caller(ctx)
	draft.Head().StartedBy = caller.ARN
	return err
}

// throughGroup turns the relaunch of a group's member into a refresh of that one member.
func (c *Client) throughGroup(ctx context.Context, draft operation.Operation) (operation.Operation, error) {
	op, isRelaunch := draft.(*relaunch.Operation)
	if !isRelaunch {
		return draft, nil
	}
	// An instance that is not listed may be one whose relaunch is to be resumed. If not, the checks say so.
	target, err := c.Checks.Instance(ctx, op.Relaunch.Request.Instance)
	if _, absent := fleet.AsError(err); err != nil && !absent {
		return nil, err
	}
	if op.Kind != operation.KindRelaunch || target.Group() == "" {
		return draft, nil
	}
	return asg.ForMember(op, target.Group())
}

func (c *Client) check(ctx context.Context, draft operation.Operation, dryRun bool) (plan Plan, err error) {
	plan.Draft = draft
	switch draft := draft.(type) {
	case *relaunch.Operation:
		plan.Job, err = c.Checks.Relaunch(ctx, draft, dryRun)
	case *asg.Operation:
		plan.Refresh, err = c.Checks.Refresh(ctx, draft)
	case *standalone.Operation:
		plan.Rollout, err = c.Checks.Standalone(ctx, draft, math.MaxInt)
	default:
		// An endpoint or credentials that do not work fail now, rather than pause a wait.
		_, err = c.Watcher.View(ctx, 0)
	}
	return plan, err
}

// Forecast says how long a plan that passed its checks will take. If the account's own times cannot be read, the usual ones serve.
func (c *Client) Forecast(ctx context.Context, p Plan) fleet.Forecast {
	if p.Job != nil {
		seen, _ := c.Watcher.Measurements(ctx, p.Job.Want.Type)
		return p.Job.Forecast(p.Draft.Head().Timing, seen, c.Clock.Now())
	}
	if p.Rollout != nil {
		seen, _ := c.Watcher.Measurements(ctx, p.Rollout.Preview.Type)
		return p.Rollout.Forecast(p.Draft.Head().Timing, seen, c.Clock.Now())
	}
	seen, _ := c.Watcher.Measurements(ctx, p.Refresh.Target.Type)
	return p.Refresh.Forecast(p.Draft.Head().Timing, seen, c.Clock.Now())
}

// InitCost is what a plan that passed its checks is billed for its initialization rate, if it has one.
func (c *Client) InitCost(ctx context.Context, p Plan) fleet.InitCost {
	var rate fleet.InitRate
	var gib int32
	roots := 1
	switch {
	case p.Refresh != nil:
		rate, roots, gib = p.Refresh.Request.InitRate, p.Refresh.Total, p.Refresh.ImageGiB
	case p.Rollout != nil:
		rate, roots, gib = p.Rollout.Request.InitRate, p.Rollout.Total, p.Rollout.ImageGiB
	default:
		rate, gib = p.Job.InitRate, p.Job.Want.RootGiB
	}
	if p.Strategy() == fleet.Move {
		return fleet.InitCost{}
	}
	return rate.Cost(roots, gib, c.Prices().Initialization(ctx, rate))
}
