package events

import (
	"cmp"
	"context"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/store"
)

// Ends implements steps.Listener. It notes what the stack's later decisions depend on.
func (w *Warden) Ends(ctx context.Context, op operation.Operation, result *fleet.Error) (_ *fleet.Error, err error) {
	switch op := op.(type) {
	case *relaunch.Operation:
		if op.Recovers() {
			result, err = w.settleRecovery(ctx, op, result)
		}
		if j := op.Job(); err == nil && j != nil && j.Current != "" && j.Old.Tags.Guarded() {
			err = w.handBack(ctx, j)
		}
	case *asg.Operation:
		err = w.noteRollout(ctx, op, result == nil)
	}
	if result != nil && result.Code == fleet.Denied {
		result = result.Then("The stack may use only what macwarden.yaml names under allow (roles, keys, imageOwners, documents and so on).")
	}
	return result, err
}

// settleRecovery tells the Mac's state how its recovery has ended, and adds to the result what will happen next.
func (w *Warden) settleRecovery(ctx context.Context, op *relaunch.Operation, result *fleet.Error) (*fleet.Error, error) {
	row, err := w.Store.Recoveries.Update(ctx, op.Target, func(row *store.Row[relaunch.RecoveryState]) bool {
		if row.Value.RecordEnd(op, result, w.Clock.Now()); row.Value.Waiting != nil {
			row.Expires = time.Time{}
		}
		return row.Exists()
	})
	if result != nil && row.Exists() && row.Value.Waiting != nil {
		result = result.Then("macwarden will try again when an allowed host is ready, for up to 7 days. To stop that: %s", advice.On(advice.Cancel, op.ID))
	}
	return result, err
}

// handBack puts a Mac in the stack's care again at once, rather than at the next sweep.
func (w *Warden) handBack(ctx context.Context, job *job.Job) error {
	// The limit on unasked relaunches is for a Mac, whatever its instance id.
	old, err := w.Store.Recoveries.Get(ctx, string(cmp.Or(job.Old.ID, job.Current)))
	if err != nil {
		return err
	}
	instances, err := w.Cloud.Instances(ctx, job.Current)
	if err != nil {
		return err
	}
	var spec fleet.Spec
	if current := instances[job.Current]; job.Healthy && current.State == fleet.Running && current.Tags.Guarded() {
		if spec, err = w.Cloud.Spec(ctx, current); err != nil {
			return err
		}
	}
	_, err = w.Store.Recoveries.Update(ctx, string(job.Current), func(row *store.Row[relaunch.RecoveryState]) bool {
		if row.Value.Recoveries, row.Value.Failures = old.Value.Recoveries, old.Value.Failures; spec.ID != "" {
			row.Value.Rearm(spec, w.Clock.Now())
		}
		return spec.ID != "" || job.Successor() != ""
	})
	return err
}

// Takes implements steps.Listener. It keeps our own stop or termination from setting off a recovery.
func (w *Warden) Takes(ctx context.Context, op *relaunch.Operation) error {
	guarded := op.Trigger != "" || op.Kind != operation.KindLaunch && op.Job() != nil && op.Job().Old.Tags.Guarded()
	if !guarded {
		return nil
	}
	_, err := w.Store.Recoveries.Update(ctx, op.Target, func(row *store.Row[relaunch.RecoveryState]) bool {
		row.Value.RecordStart(op, w.Clock.Now())
		return true
	})
	return err
}

// noteRollout keeps a setup that was rolled back, refused or cancelled from being tried again unasked.
func (w *Warden) noteRollout(ctx context.Context, op *asg.Operation, succeeded bool) error {
	if !op.Refresh.Planned || op.Refresh.Request.Restore {
		return nil
	}
	_, err := w.Store.AutoRefreshes.Update(ctx, op.Target, func(row *store.Row[asg.AutoRefreshState]) bool {
		if back := op.Refresh.Back; op.Refresh.Request.Rollback && back != nil {
			row.Value.Note(back.Fingerprint(), false)
		}
		row.Value.Note(op.Refresh.Target.Fingerprint(), succeeded)
		return true
	})
	return err
}
