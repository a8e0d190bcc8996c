package registry

import (
	"context"
	"errors"

	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/store"
)

// Holder returns the running operation that has a lock. A lock that an ended
// operation left behind is cleared away.
func (r *Registry) Holder(ctx context.Context, key string) (operation.Operation, error) {
	lock, err := r.Store.Locks.Get(ctx, key)
	if err != nil || !lock.Exists() {
		return nil, err
	}
	op, err := r.Store.Operation(ctx, lock.Value.Operation)
	switch {
	case err != nil:
		return nil, err
	case op == nil:
		return nil, r.Watcher.Forget(ctx, lock.Value.Operation)
	case !op.Head().Running():
		return nil, r.Unlock(ctx, op)
	}
	return op, nil
}

// Lock takes an operation's lock, or refuses it as Busy.
func (r *Registry) Lock(ctx context.Context, op operation.Operation) error {
	for {
		holder, err := r.Holder(ctx, op.LockKey())
		switch {
		case err != nil, holder != nil && holder.Head().ID == op.Head().ID:
			return err
		case holder != nil:
			return holder.Head().Busy(true)
		}
		row := store.Row[store.Lock]{Key: op.LockKey(), Value: store.Lock{Operation: op.Head().ID, Kind: op.Head().Kind, Target: op.Head().Target}}
		if err := r.Store.Locks.Put(ctx, &row); !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}

// Close stores an operation's end.
func (r *Registry) Close(ctx context.Context, op operation.Operation) error {
	if err := r.Save(ctx, op); err != nil {
		return err
	}
	return r.Unlock(ctx, op)
}

// Unlock announces an operation's end and frees all that it held. The lock goes
// last: for as long as it is there, someone will come and do this again.
func (r *Registry) Unlock(ctx context.Context, op operation.Operation) error {
	lock, err := r.Store.Locks.Get(ctx, op.LockKey())
	if err != nil || lock.Value.Operation != op.Head().ID {
		return err
	}
	if err := r.Announce(ctx, op); err != nil {
		return err
	}
	if err := r.Watcher.ReleaseClaims(ctx, op.Head().ID, nil); err != nil {
		return err
	}
	if err := r.Store.Waiters.Remove(ctx, string(op.Head().ID)); err != nil {
		return err
	}
	if err := r.Store.Cancellations.Remove(ctx, string(op.Head().ID)); err != nil {
		return err
	}
	if op.Head().Kind.Machine() == operation.MachineRefresh {
		if err := r.Store.Approvals.Remove(ctx, string(op.Head().ID)); err != nil {
			return err
		}
	}
	return r.Store.Locks.Delete(ctx, lock)
}
