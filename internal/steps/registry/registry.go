// Package registry admits operations to the store, and keeps their locks: it knows
// whether a request repeats earlier work, and who holds a target.
package registry

import (
	"context"
	"errors"
	"io"

	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/steps/watch"
	"github.com/macwarden/macwarden/internal/store"
)

// A Registry holds the operations of one store.
type Registry struct {
	Cloud    *cloud.Account
	Store    *store.Store
	Clock    clock.Clock
	Random   io.Reader
	Watcher  *watch.Watcher
	Executor Executor
	// LatestEntryOnly drops the rest of each log, for a rehearsal, whose log nobody reads.
	LatestEntryOnly bool
	// Announce is told when an operation has begun or ended.
	Announce func(context.Context, operation.Operation) error
}

// Save stores a record.
func (r *Registry) Save(ctx context.Context, op operation.Operation) error {
	if head := op.Head(); r.LatestEntryOnly {
		head.Log = head.Log[max(0, len(head.Log)-1):]
	}
	return r.Store.Save(ctx, op, r.Clock.Now())
}

// Prior looks for the operation that a draft would repeat: one with the same
// arguments whose process died, that stopped short, or that already replaced
// the instance. A target that any other operation holds is Busy.
func (r *Registry) Prior(ctx context.Context, draft operation.Operation) (operation.Operation, error) {
	holder, err := r.Holder(ctx, draft.LockKey())
	if err != nil {
		return nil, err
	}
	if holder != nil {
		alive, err := r.Executor.StillAlive(ctx, holder.Head())
		if err != nil || !alive && operation.SameWork(holder, draft) {
			return holder, err
		}
		return nil, holder.Head().Busy(alive)
	}
	latest, err := r.Store.Latest.Get(ctx, draft.LockKey())
	if err != nil || !latest.Exists() {
		return nil, err
	}
	stored, err := r.Store.Operation(ctx, latest.Value)
	if last, isRelaunch := stored.(*relaunch.Operation); isRelaunch {
		switch repeated, problem := last.RepeatedBy(draft); {
		case problem != nil:
			return nil, problem
		case repeated:
			return last, nil
		}
	}
	return nil, err
}

// Admit stores a draft and takes its lock. An execution can then be started for it.
func (r *Registry) Admit(ctx context.Context, op operation.Operation) error {
	head, now := op.Head(), r.Clock.Now()
	head.Status, head.Phase, head.Started = operation.StatusRunning, operation.PhaseCheck, now
	if head.Execution == "" {
		head.NewRun(now)
	}
	r.Executor.Take(head)
	if err := r.Save(ctx, op); err != nil {
		return err
	}
	err := r.Lock(ctx, op)
	if _, refused := fleet.AsError(err); refused {
		return errors.Join(err, r.Store.Discard(ctx, head))
	}
	return err
}

// Readmit makes an interrupted or stopped operation ready for a new execution.
// adjust may change what it waits for, and for how long.
func (r *Registry) Readmit(ctx context.Context, op operation.Operation, adjust func()) error {
	head := op.Head()
	if refresh, isRefresh := op.(*asg.Operation); isRefresh && !head.Running() && refresh.OwesSize() {
		return fleet.Errorf(fleet.InvalidInput, `Operation %s has ended, and left the group below its size. Give that back with the input {"groupName":%q,"restore":true}.`, head.ID, head.Target)
	}
	if !head.Running() && !op.Resumable() {
		return fleet.Errorf(fleet.InvalidInput, "Operation %s has %s, and has nothing left to resume.", head.ID, endedAs(head))
	}
	if err := r.CheckAccount(ctx, head); err != nil {
		return err
	}
	if !head.Running() {
		if holder, err := r.Holder(ctx, op.LockKey()); err != nil {
			return err
		} else if holder != nil {
			return holder.Head().Busy(true)
		}
	}
	if recovery, isRelaunch := op.(*relaunch.Operation); isRelaunch && recovery.AwaitsHost() {
		// A cancellation that kept the stack from trying again does not hold for a person.
		if err := r.Store.Cancellations.Remove(ctx, string(head.ID)); err != nil {
			return err
		}
	}
	op.Resume(r.Clock.Now())
	head.NewRun(r.Clock.Now())
	head.Inline = false
	r.Executor.Take(head)
	adjust()
	if err := r.Save(ctx, op); err != nil {
		return err
	}
	return r.Lock(ctx, op)
}

// CheckAccount refuses credentials for another account or Region than the operation's.
func (r *Registry) CheckAccount(ctx context.Context, op *operation.Header) error {
	account, err := r.Cloud.ID(ctx)
	if err == nil && (op.Account != "" && account != op.Account || r.Cloud.Region != op.Region) {
		return fleet.Errorf(fleet.InvalidInput, "Operation %s is in account %s and %s, but the credentials are for %s and %s.",
			op.ID, op.Account, op.Region, account, r.Cloud.Region).Try("Use %s and %s.", advice.Profile, advice.Region)
	}
	return err
}

func endedAs(op *operation.Header) string {
	if op.Status == operation.StatusCancelled {
		return "been cancelled"
	}
	return string(op.Status)
}
