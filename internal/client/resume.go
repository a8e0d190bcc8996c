package client

import (
	"cmp"
	"context"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
)

// Connect gives a client that can run the operation: on the engine that last ran it, unless the other was asked for.
func (r *Record) Connect(ctx context.Context) (*Client, error) {
	env, head := r.env, r.Head()
	switch {
	case r.client == nil:
		env.Engine, env.Table, env.Region = Local, "", cmp.Or(env.Region, head.Region)
	case r.client.Deployed() && head.Embedded && env.Engine != AWS:
		// It was begun with a person's permissions, which the stack may lack.
		env.Engine, env.Table = Local, StackTable
	case !r.client.Deployed() && head.Trigger != "":
		// What the stack began by itself, only the stack can finish.
		env.Engine = AWS
	default:
		return r.client, nil
	}
	return env.Connect(ctx)
}

// A Redirect gives an operation that is resumed other hosts, or consent to more.
type Redirect struct {
	Hosts       []fleet.HostID
	MaxNewHosts int
	// Confirm is asked before hosts of a type may be bought.
	Confirm func(ctx context.Context, instanceType string) error
}

// Resume finishes an operation that was interrupted or stopped short. c is from Connect.
func (r *Record) Resume(ctx context.Context, c *Client, redirect Redirect, options Options) (operation.Operation, error) {
	head := r.Head()
	if refresh, isRefresh := r.Operation.(*asg.Operation); isRefresh && !head.Running() && refresh.OwesSize() {
		// All that is left of such a refresh is in its group's tags.
		draft, err := asg.NewRestore(head.Target, redirect.MaxNewHosts, c.Timing)
		if err := cmp.Or(err, c.Registry.CheckAccount(ctx, head)); err != nil {
			return nil, err
		}
		return c.Start(ctx, draft, options)
	}
	if head.Running() {
		if alive, err := c.Registry.Executor.StillAlive(ctx, head); err != nil || alive {
			return nil, cmp.Or(err, error(fleet.Errorf(fleet.Busy, "Operation %s is running.", head.ID).Try("Follow it with: %s", advice.On(advice.Follow, head.ID))))
		}
	}
	if len(redirect.Hosts) == 0 && redirect.MaxNewHosts == 0 {
		return c.resume(ctx, r.Operation, options, func() {})
	}
	op, isRelaunch := r.Operation.(*relaunch.Operation)
	if !isRelaunch || op.Job() == nil {
		return nil, fleet.Errorf(fleet.InvalidInput, "Operation %s is not waiting for a host for one instance.", head.ID).Try("Leave out %s and %s.", advice.Host, advice.MaxNewHosts)
	}
	hosts, err := c.Watcher.View(ctx, 0)
	if err != nil {
		return nil, err
	}
	if problem := op.Job().CheckRedirect(redirect.Hosts, hosts); problem != nil {
		return nil, problem
	}
	if redirect.MaxNewHosts > 0 {
		if err := redirect.Confirm(ctx, op.Job().Want.Type); err != nil {
			return nil, err
		}
	}
	return c.resume(ctx, op, options, func() { op.Job().Redirect(redirect.Hosts, redirect.MaxNewHosts) })
}
