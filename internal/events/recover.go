package events

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/steps/registry"
	"github.com/macwarden/macwarden/internal/store"
)

// stateGrace is how long a RecoveryState outlives its instance, for its successor to inherit from.
const stateGrace = 24 * time.Hour

// mostSpecReads keeps a sweep within its minute, since each takes six calls. The next sweep goes on.
const mostSpecReads = 30

// reconcileInstance does for one instance what the sweep does for all.
func (w *Warden) reconcileInstance(ctx context.Context, id fleet.InstanceID) error {
	instances, err := w.Cloud.Instances(ctx, id)
	if err != nil {
		return err
	}
	row, err := w.Store.Recoveries.Get(ctx, string(id))
	if err != nil {
		return err
	}
	live, listed := instances[id]
	if !listed {
		return w.reconcileRecovery(ctx, row, nil, fleet.InstanceStatus{}, nil, new(1))
	}
	if err := w.reset(ctx, live); err != nil {
		return err
	}
	var statuses map[fleet.InstanceID]fleet.InstanceStatus
	if live.State == fleet.Running && live.Tags.Recovers(fleet.OnImpaired) {
		if statuses, err = w.Cloud.Statuses(ctx, id); err != nil {
			return err
		}
	}
	return w.reconcileRecovery(ctx, row, &live, statuses[id], nil, new(1))
}

// sweepRecoveries looks after every Mac that asks to be brought back, or once did.
func (w *Warden) sweepRecoveries(ctx context.Context, tagged []fleet.Instance, seen *pools) error {
	tagged = slices.DeleteFunc(slices.Clone(tagged), func(i fleet.Instance) bool { return !i.Tags.Has(fleet.TagRelaunch) })
	rows, err := w.Store.Recoveries.List(ctx)
	if err != nil {
		return err
	}
	live, known := map[fleet.InstanceID]fleet.Instance{}, map[string]bool{}
	var untagged, watched []fleet.InstanceID
	for _, row := range rows {
		known[row.Key] = true
	}
	for _, instance := range tagged {
		live[instance.ID] = instance
		if !known[string(instance.ID)] {
			rows = append(rows, store.Row[relaunch.RecoveryState]{Key: string(instance.ID)})
		}
		if instance.State == fleet.Running && instance.Tags.Recovers(fleet.OnImpaired) {
			watched = append(watched, instance.ID)
		}
	}
	// A terminated instance loses its tags (I2), so it has to be asked for by id.
	rows = slices.DeleteFunc(rows, func(row store.Row[relaunch.RecoveryState]) bool { return !row.Expires.IsZero() })
	for _, row := range rows {
		if _, listed := live[fleet.InstanceID(row.Key)]; !listed {
			untagged = append(untagged, fleet.InstanceID(row.Key))
		}
	}
	rest, err := w.Cloud.Instances(ctx, untagged...)
	if err != nil {
		return err
	}
	maps.Copy(live, rest)
	statuses, err := w.Cloud.Statuses(ctx, watched...)
	if err != nil {
		return err
	}
	var failures []error
	reads := mostSpecReads
	for _, row := range rows {
		var found *fleet.Instance
		if instance, listed := live[fleet.InstanceID(row.Key)]; listed {
			found = &instance
		}
		failures = append(failures, w.reconcileRecovery(ctx, row, found, statuses[fleet.InstanceID(row.Key)], seen, &reads))
	}
	return errors.Join(failures...)
}

// reconcileRecovery keeps a Mac's specification fresh, and starts its recovery when that is due.
// seen is nil outside a sweep, and reads is how many more specifications may be read.
func (w *Warden) reconcileRecovery(ctx context.Context, row store.Row[relaunch.RecoveryState], live *fleet.Instance, status fleet.InstanceStatus, seen *pools, reads *int) error {
	state, now := &row.Value, w.Clock.Now()
	switch {
	case live != nil && !live.State.Ending() && !live.Tags.Guarded():
		// Taking the tag off a live instance lets it go for good.
		return w.Store.Recoveries.Delete(ctx, row)
	case !row.Exists() && (live == nil || !live.Tags.Guarded()):
		return nil
	}
	before, _ := json.Marshal(row) // plain data cannot fail
	if live != nil && state.Stale(*live, now) && (*reads > 0 || state.Saved.IsZero()) {
		if *reads--; *reads < 0 {
			return nil
		}
		spec, err := w.Cloud.Spec(ctx, *live)
		if err != nil {
			return fmt.Errorf("saving the launch specification of %s: %w", live.ID, err)
		}
		state.Save(spec, now)
	}
	if seen != nil {
		state.NoteHost(seen.hosts)
	}
	var recovery, stoppedShort *relaunch.Operation
	var err error
	switch trigger := state.Detect(live, status, now); {
	case state.Waiting != nil && seen != nil:
		stoppedShort, err = w.retry(ctx, state, live, status.Health, seen)
	case state.Waiting == nil && trigger != "":
		recovery, err = w.recovery(ctx, state, trigger, status.Health, seen)
	}
	if err != nil {
		return err
	}
	if state.Over(live, now) && row.Expires.IsZero() {
		row.Expires = now.Add(stateGrace)
	}
	if after, _ := json.Marshal(row); string(after) != string(before) {
		if err := w.Store.Recoveries.Put(ctx, &row); err != nil {
			return ignoreConflict(err)
		}
	}
	switch {
	case stoppedShort != nil:
		// The state is left waiting, so that a crash here loses nothing.
		return w.startIfAdmitted(ctx, stoppedShort.Head(), w.Registry.Readmit(ctx, stoppedShort, func() {}))
	case recovery != nil:
		return w.launch(ctx, recovery)
	}
	return nil
}

// recovery drafts the operation that brings a Mac back; nil if it is to be left for now.
func (w *Warden) recovery(ctx context.Context, state *relaunch.RecoveryState, trigger fleet.Trigger, health fleet.Health, seen *pools) (*relaunch.Operation, error) {
	if seen == nil {
		hosts, err := w.Watcher.View(ctx, 0)
		if err == nil {
			seen, err = w.lookAtPools(ctx, hosts)
		}
		if err != nil {
			return nil, err
		}
		state.NoteHost(hosts)
	}
	if trigger == fleet.OnImpaired {
		if wait, err := w.betterWait(ctx, state, health, seen.hosts); err != nil || wait {
			return nil, err
		}
	}
	now, op := w.Clock.Now(), state.Recovery(trigger)
	held, err := w.repairHeld(ctx, seen, state.Pool(), op.Target+"/"+string(trigger), fmt.Sprintf("begin a %s, because %s", op.Kind, op.Trigger))
	switch {
	case err != nil:
		return nil, err
	case held:
		// A pause or an outage puts the recovery off; observing is done with it.
		configured, err := w.Settings.Config(ctx)
		if err == nil && configured.ObserveOnly {
			state.Disarm(now)
		}
		return nil, err
	case state.LimitReached(now):
		state.Disarm(now)
		w.Measure(Metric{wiring.MetricRelaunchLimitReached, 1})
		spent := "this Mac was already brought back %d times"
		if len(state.Failures) >= relaunch.MostRecoveries {
			spent = "%d attempts to bring this Mac back have failed"
		}
		return nil, w.Tell(ctx, "limit/"+op.Target, op.Target+" is not brought back again",
			fmt.Sprintf("%s, but "+spent+" in 24 hours, so it is left as it is.", op.Trigger, relaunch.MostRecoveries),
			"Find out what keeps taking it down; see the earlier attempts with: macwarden ops list")
	}
	// The id follows from the state, so that twin events and the sweep all start
	// the same operation. That disarms the state, and counts itself.
	op.ID = registry.IDByHand(string(trigger), fmt.Sprint(op.Target, "/", state.Disarmed.UnixNano()))
	return op, nil
}

// betterWait reports whether a running Mac is best left where it is for now: AWS
// is moving it (H15), or it still serves and the host that it would move to is not ready.
func (w *Warden) betterWait(ctx context.Context, state *relaunch.RecoveryState, health fleet.Health, hosts fleet.Hosts) (bool, error) {
	if !state.Retiring {
		own, _ := hosts.Find(state.Spec.Placement.Host)
		return own.BeingRecovered(w.Clock.Now()), nil
	}
	allowed, err := w.allowedHosts(ctx, state, hosts)
	return health != fleet.Impaired && len(allowed.That(fleet.Ready)) == 0 && len(allowed.That(fleet.Scrubbing, fleet.Settling)) > 0, err
}
