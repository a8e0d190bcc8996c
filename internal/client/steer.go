package client

import (
	"context"
	"fmt"

	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// Cancel winds an operation down or, with rollBack, undoes it. It waits for that unless options.Detach is set.
func (r *Record) Cancel(ctx context.Context, rollBack bool, options Options) (operation.Operation, error) {
	head := r.Head()
	if recovery, isRelaunch := r.Operation.(*relaunch.Operation); !rollBack && !head.Running() && (!isRelaunch || !recovery.AwaitsHost()) {
		return r.Operation, nil
	}
	var err error
	if rollBack {
		err = r.Registry.Reverse(ctx, r.Operation, r.caller(ctx))
	} else {
		err = r.Registry.Cancel(ctx, head, r.caller(ctx))
	}
	if err != nil {
		return nil, err
	}
	if !head.Running() {
		r.env.Say(fmt.Sprintf("The stack will not try operation %s again.", head.ID))
		return r.Operation, nil
	}
	return r.seeThrough(ctx, options)
}

// Approve lets a rollout through the gate at which it waits; gate is the one that the person means, or 0.
// It returns at once, unless the rollout's process has died: then it carries that on itself.
func (r *Record) Approve(ctx context.Context, gate int, options Options) (operation.Operation, error) {
	head := r.Head()
	approved, err := r.Registry.Approve(ctx, r.Operation, gate, r.caller(ctx))
	if err != nil {
		return nil, err
	}
	if approved == 0 {
		r.env.Say(fmt.Sprintf("That was approved already, so operation %s is left as it is.", head.ID))
	} else {
		r.env.Say(fmt.Sprintf("Approved gate %d of operation %s.", approved, head.ID))
	}
	op, isRollout := r.Operation.(rollout.Operation)
	if !isRollout || !head.Running() {
		return r.Operation, nil
	}
	if r.client == nil || head.Embedded {
		if alive, err := r.Executor.StillAlive(ctx, head); err != nil {
			return nil, err
		} else if !alive {
			return r.carryOn(ctx, options)
		}
	}
	// Its own execution is about to note the same.
	progress, _ := op.Rollout()
	if gate == 0 || approved > 0 {
		progress.Approved = progress.Gate + 1
	}
	return op, nil
}

// seeThrough follows an operation that has been asked for something, or runs it if nothing else does.
func (r *Record) seeThrough(ctx context.Context, options Options) (operation.Operation, error) {
	switch alive, err := r.Executor.StillAlive(ctx, r.Head()); {
	case err != nil, alive && options.Detach:
		return r.Operation, err
	case alive:
		return r.Wait(ctx, options.Watch(r.Operation))
	}
	return r.carryOn(ctx, options)
}

// carryOn runs an operation that nothing else does.
func (r *Record) carryOn(ctx context.Context, options Options) (operation.Operation, error) {
	c, err := r.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return c.resume(ctx, r.Operation, options, func() {})
}

// caller is who is asking. It is empty for a record in the state folder, which can be steered without AWS.
func (r *Record) caller(ctx context.Context) string {
	if r.client == nil {
		return ""
	}
	caller, _ := r.Cloud.Caller(ctx) // A name is a courtesy, and must not hold up a cancellation.
	return caller.ARN
}
