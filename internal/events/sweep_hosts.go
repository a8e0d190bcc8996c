package events

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
)

// replaceFailedHosts buys a host for each that has failed, within its pool's budget.
func (w *Warden) replaceFailedHosts(ctx context.Context, seen *pools) error {
	var failures []error
	for _, failed := range seen.hosts {
		unwanted := failed.Tags[fleet.TagRelease] == fleet.ReleaseIdle && len(failed.Instances) == 0
		if !failed.Failed() || !failed.Tags.Managed() || unwanted {
			continue
		}
		governed, err := w.hasCapacityPolicy(ctx, failed)
		if err == nil && !governed {
			err = w.replaceFailedHost(ctx, failed, seen)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// hasCapacityPolicy reports whether a host is that of a group whose policy buys what it needs itself, within its maxHosts.
func (w *Warden) hasCapacityPolicy(ctx context.Context, host fleet.HostView) (bool, error) {
	configured, err := w.Settings.Config(ctx)
	if _, bought := configured.Capacity[host.Tags[fleet.TagCapacity]]; bought || err != nil {
		return bought, err
	}
	for _, group := range slices.Sorted(maps.Keys(configured.Capacity)) {
		if row, err := w.Store.Capacities.Get(ctx, group); err != nil || row.Value.LastMacs[host.ID] != "" {
			return err == nil, err
		}
	}
	return false, nil
}

func (w *Warden) replaceFailedHost(ctx context.Context, failed fleet.HostView, seen *pools) error {
	key := "replace/" + string(failed.ID)
	result, err := w.Allocator.PlanReplacement(ctx, failed, seen.hosts)
	if err != nil {
		return err
	}
	due := result.Due
	if due {
		if held, err := w.repairHeld(ctx, seen, failed.Pool(), key, "allocate a host in place of the failed "+string(failed.ID)); err != nil || held {
			return err
		}
		result, err = w.Allocator.ReplaceHost(ctx, failed, seen.hosts, result)
	}
	switch {
	case err != nil, result.Undecided:
		return err
	case result.Obstacle != "":
		return w.Tell(ctx, key+"/refused", string(failed.ID)+" has failed", fmt.Sprintf("%s of pool %q has failed, and was not replaced: %s.", failed.ID, failed.Pool(), result.Obstacle))
	case due:
		return w.Tell(ctx, key, string(failed.ID)+" was replaced",
			fmt.Sprintf("%s has failed. %s was allocated in its place, within the budget of pool %q, and is billed for at least 24 hours.", failed.ID, result.Host, failed.Pool()))
	}
	return nil
}
