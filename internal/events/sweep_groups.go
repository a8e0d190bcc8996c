package events

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/hook"
	"github.com/macwarden/macwarden/internal/fleet/override"
	"github.com/macwarden/macwarden/internal/steps/registry"
)

// sweepGroups looks after every managed group.
func (w *Warden) sweepGroups(ctx context.Context, hosts fleet.Hosts, running locks) error {
	groups, err := w.Cloud.Groups(ctx, true)
	if err != nil {
		return err
	}
	unneeded, err := w.sweepCapacity(ctx, groups, hosts, running)
	failures := []error{err, w.noteUsage(ctx, groups, hosts, unneeded)}
	var short, suspended, held float64
	for _, group := range groups {
		undrained, err := w.sweepHooks(ctx, group)
		failures, held = append(failures, err, w.tendResets(ctx, group, running)), held+undrained
		if group.RefreshesItself() {
			failures = append(failures, ignoreConflict(w.keepCurrent(ctx, group)))
		}
		if group.Tags.Operation() != "" {
			// Its refresh sees to its size, unless that waits for approval, and suspends processes on purpose.
			failures = append(failures, w.promptIfHeld(ctx, group, hosts))
			continue
		}
		if group.LeftSuspended() {
			suspended++
		}
		if override.Short(group) {
			short++
		}
		if group.Capacity() < group.Desired {
			failures = append(failures, w.prompt(ctx, group, hosts))
		}
		failures = append(failures, w.restore(ctx, group, hosts))
	}
	w.Measure(Metric{wiring.MetricGroupsBelowDesired, short}, Metric{wiring.MetricGroupsLeftSuspended, suspended}, Metric{wiring.MetricTerminationsHeld, held})
	return errors.Join(failures...)
}

// sweepHooks returns how many members are held because they cannot be drained.
func (w *Warden) sweepHooks(ctx context.Context, group fleet.Group) (held float64, err error) {
	for _, member := range group.Members {
		if member.Hook() == "" {
			continue
		}
		switch err := w.answerHook(ctx, group, member.Hook(), member.ID); {
		case errors.Is(err, errHeld):
			held++
		case err != nil && !errors.Is(err, errIgnored):
			return held, err
		}
	}
	return held, nil
}

// drainRetry is how often a drain that SSM refused is sent again. Nothing else shows whether it still would be.
const drainRetry = time.Hour

// errHeld is the answer to a hook whose member still cannot be drained. Its heartbeat is all that it needs.
var errHeld = fmt.Errorf("the member cannot be drained yet: %w", errIgnored)

func (w *Warden) stillHeld(ctx context.Context, group fleet.Group, id fleet.InstanceID) error {
	instances, err := w.Cloud.Instances(ctx, id)
	if err != nil {
		return err
	}
	if obstacle, err := w.Allow.DrainObstacle(ctx, group, instances[id]); obstacle == nil {
		return err
	}
	return errHeld
}

// answerHook starts the lifecycle state machine for a member that our hook
// holds. A pause does not hold this back: the hook would wait in vain.
func (w *Warden) answerHook(ctx context.Context, group fleet.Group, hookName string, id fleet.InstanceID) error {
	op := hook.New(group.Name, hookName, id)
	if lock, err := w.Store.Locks.Get(ctx, op.LockKey()); err != nil || lock.Exists() {
		return err
	}
	switch holds, err := w.Cloud.HookHolds(ctx, group.Name, hookName, id); {
	case err != nil:
		return err
	case !holds:
		return errIgnored
	}
	// A member that comes back from Standby goes through the same hook again.
	for n := 0; ; n++ {
		op.ID = registry.IDByHand(hookName, fmt.Sprint(id, "/", n))
		stored, err := w.Store.Operation(ctx, op.ID)
		earlier, _ := stored.(*hook.Operation)
		if err != nil || earlier != nil && !earlier.Running() && w.Clock.Now().Sub(earlier.Ended) < time.Minute {
			return err
		}
		if earlier == nil || earlier.Running() {
			return w.launch(ctx, op)
		}
		if job := earlier.Lifecycle.Job; job != nil && job.DrainRefused && w.Clock.Now().Sub(earlier.Ended) < drainRetry {
			return errHeld
		}
		if earlier.Lifecycle.Held {
			if err := w.stillHeld(ctx, group, id); err != nil {
				return err
			}
		}
	}
}

// prompt has a group that is short of members launch as soon as a host is
// ready, rather than when its back-off ends (G3).
func (w *Warden) prompt(ctx context.Context, group fleet.Group, hosts fleet.Hosts) error {
	if ready, err := w.hasReadyHost(ctx, group, hosts); err != nil || !ready {
		return err
	}
	if held, err := w.held(ctx, "prompt/"+group.Name, fmt.Sprintf("prompt the group %q to launch", group.Name)); err != nil || held {
		return err
	}
	return w.Cloud.Do(ctx, action.ResizeGroup{Group: group.Name})
}

func (w *Warden) promptIfHeld(ctx context.Context, group fleet.Group, hosts fleet.Hosts) error {
	if group.Capacity() >= group.Desired || group.Tags.Operation().Validate() != nil {
		return nil
	}
	waiter, err := w.Store.Waiters.Get(ctx, string(group.Tags.Operation()))
	if err != nil || waiter.Value.Gate == 0 {
		return err
	}
	return w.prompt(ctx, group, hosts)
}

// hasReadyHost reports whether the group could launch a member now.
func (w *Warden) hasReadyHost(ctx context.Context, group fleet.Group, hosts fleet.Hosts) (bool, error) {
	ready := hosts.That(fleet.Ready).Where(func(h fleet.HostView) bool { return h.ClaimedBy == "" && slices.Contains(group.Zones, h.Zone) })
	if len(ready) == 0 || slices.Contains(group.Suspended, "Launch") {
		return false, nil
	}
	choice, onHosts, err := w.Allocator.GroupHosts(ctx, group)
	return err == nil && onHosts && len(choice.Among(ready, "")) > 0, err
}
