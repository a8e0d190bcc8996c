package watch

import (
	"context"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/store"
)

// A Waker completes a task token.
type Waker func(ctx context.Context, token string) error

// WakeWaiters wakes each waiter that has news, or whose operation was cancelled.
func (w *Watcher) WakeWaiters(ctx context.Context, due func(fleet.Waiter) bool, wake Waker) error {
	waiters, err := w.Store.Waiters.List(ctx)
	if err != nil || len(waiters) == 0 {
		return err
	}
	cancelled, err := store.ByKey(w.Store.Cancellations.List(ctx))
	if err != nil {
		return err
	}
	for _, waiter := range waiters {
		answered, err := w.isAnswered(ctx, waiter.Value)
		if err != nil {
			return err
		}
		if !due(waiter.Value) && !cancelled[waiter.Key].Exists() && !answered {
			continue
		}
		if err := wake(ctx, waiter.Value.Token); err != nil {
			return err
		}
		if err := w.Store.Waiters.Delete(ctx, waiter); err != nil {
			return err
		}
	}
	return nil
}

// isAnswered reports whether a rollout that waits for approval has it, or has an alarm that is firing.
func (w *Watcher) isAnswered(ctx context.Context, waiter fleet.Waiter) (bool, error) {
	if waiter.Gate == 0 {
		return false, nil
	}
	approval, err := w.Store.Approvals.Get(ctx, string(waiter.Operation))
	if err != nil || approval.Value.Gate >= waiter.Gate {
		return err == nil, err
	}
	firing, err := w.Cloud.Firing(ctx, waiter.Alarms)
	return len(firing) > 0, err
}
