package events

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/store"
)

// Sweep is one run of the watcher: it lists the hosts, publishes what changed,
// and does the work of any event that was lost (W4). One part's failure does
// not keep the others from running.
func (w *Warden) Sweep(ctx context.Context) error {
	hosts, err := w.Watcher.Watch(ctx, fleet.StackTiming.Settle.D())
	if err != nil {
		return err
	}
	// The operations are read before the groups, so that one which ends in between still counts.
	held, locksErr := w.Store.Locks.List(ctx)
	tagged, taggedErr := w.Cloud.InstancesWithAnyOf(ctx, []string{fleet.TagRelaunch, fleet.TagReset})
	running, _ := store.ByKey(held, nil)
	// A part is left out only if something that it needs could not be read.
	given := func(unread error, part func() error) error {
		if unread != nil {
			return nil
		}
		return part()
	}
	err = errors.Join(locksErr, taggedErr,
		w.Watcher.WakeWaiters(ctx, func(waiter fleet.Waiter) bool { return waiter.Due(hosts) }, w.Stack.Wake),
		given(locksErr, func() error { return w.sweepOperations(ctx, hosts, held) }),
		w.sweepSettings(ctx),
		given(taggedErr, func() error { return w.sweepRepairs(ctx, tagged, hosts) }),
		given(cmp.Or(locksErr, taggedErr), func() error { return w.sweepResets(ctx, tagged, running) }),
		given(locksErr, func() error { return w.sweepGroups(ctx, hosts, running) }),
		w.releaseIdleHosts(ctx, hosts),
		w.sweepRoots(ctx),
	)
	var longest time.Duration
	for _, host := range hosts.That(fleet.Scrubbing) {
		longest = max(longest, w.Clock.Now().Sub(host.Since))
	}
	w.countHosts(hosts)
	w.Measure(Metric{wiring.MetricLongestScrubMinutes, longest.Minutes()})
	if err == nil {
		// A watcher that keeps failing has to look silent to its alarm.
		w.Measure(Metric{wiring.MetricWatcherRuns, 1})
	}
	return err
}

// sweepOperations finds records whose execution is gone, with one listing for each state machine.
func (w *Warden) sweepOperations(ctx context.Context, hosts fleet.Hosts, locks []store.Row[store.Lock]) (err error) {
	w.Measure(Metric{wiring.MetricOperationsRunning, float64(len(locks))})
	running := map[string][]string{}
	var failures []error
	for _, lock := range locks {
		id, machine := lock.Value.Operation, lock.Value.Kind.Machine()
		if _, listed := running[machine]; !listed {
			if running[machine], err = w.Stack.RunningExecutions(ctx, machine); err != nil {
				return err
			}
		}
		ours := func(name string) bool { return strings.HasPrefix(name, string(id)+"-") }
		if !slices.ContainsFunc(running[machine], ours) {
			failures = append(failures, ignoreConflict(w.rescue(ctx, id)))
		}
	}
	for _, host := range hosts {
		// A claim outlasts its operation's lock only if someone has deleted items.
		if id := host.ClaimedBy; id != "" && !slices.ContainsFunc(locks, func(lock store.Row[store.Lock]) bool { return lock.Value.Operation == id }) {
			failures = append(failures, ignoreConflict(w.rescue(ctx, id)))
		}
	}
	return errors.Join(failures...)
}

// sweepRepairs brings back Macs and replaces failed hosts, except in a pool that is in an outage.
func (w *Warden) sweepRepairs(ctx context.Context, tagged []fleet.Instance, hosts fleet.Hosts) error {
	seen, err := w.lookAtPools(ctx, hosts)
	if err != nil {
		return err
	}
	return errors.Join(w.reportOutages(ctx, seen), w.sweepRecoveries(ctx, tagged, seen), w.replaceFailedHosts(ctx, seen))
}

// releaseIdleHosts releases each marked host in the first minute that AWS allows it (H10).
func (w *Warden) releaseIdleHosts(ctx context.Context, hosts fleet.Hosts) error {
	now := w.Clock.Now()
	marked := hosts.Where(func(h fleet.HostView) bool {
		// A host that has just been seen empty may be about to scrub (H4).
		steady := h.Readiness != fleet.Settling || h.Emptied.IsZero()
		return h.MarkedForRelease() && h.Tags.Managed() && steady && capacity.ReleaseHold(h, nil, capacity.Demand{}, now) == nil
	})
	if len(marked) == 0 {
		return nil
	}
	var failures []error
	may := func(host fleet.HostView, hold *capacity.Hold) bool {
		if hold != nil {
			return false
		}
		held, err := w.held(ctx, "release/"+string(host.ID), "release the idle host "+string(host.ID))
		failures = append(failures, err)
		return err == nil && !held
	}
	err := w.releaseHosts(ctx, hosts, marked.IDs(), "as it was idle and tagged "+fleet.TagRelease, "is idle and marked for release", may)
	return errors.Join(append(failures, err)...)
}

// releaseHosts tells people of each host that AWS will not release. why is for the ledger, and spare follows a host's id in that message.
func (w *Warden) releaseHosts(ctx context.Context, hosts fleet.Hosts, ids []fleet.HostID, why, spare string, may func(fleet.HostView, *capacity.Hold) bool) error {
	var failures []error
	for result, err := range w.Allocator.Release(ctx, hosts, ids, why, may) {
		switch id := string(result.Host); {
		case result.Released:
			w.Log.Info("released a host", "hostId", id, "why", why)
		case result.Refusal != nil:
			err = w.Tell(ctx, "release/"+id, id+" is still billed", fmt.Sprintf("%s %s, but %s. It is tried again each minute.", id, spare, result.Refusal))
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
