package events

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/override"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
	"github.com/macwarden/macwarden/internal/steps/registry"
	"github.com/macwarden/macwarden/internal/store"
)

const (
	// routineRetry is how long a reset or a retirement that did not succeed waits for its next try.
	routineRetry = time.Hour
	// verdictLag is how long after a reset its group may still call a member unhealthy for the reboot.
	verdictLag = 15 * time.Minute
)

// locks are the running operations, by their lock's key.
type locks map[string]store.Row[store.Lock]

func (l locks) kindOn(id fleet.InstanceID) operation.Kind { return l[string(id)].Value.Kind }

// sweepResets begins the resets whose event was lost, or that had to wait.
func (w *Warden) sweepResets(ctx context.Context, tagged []fleet.Instance, running locks) error {
	var failures []error
	for _, instance := range tagged {
		if running.kindOn(instance.ID) == "" {
			failures = append(failures, w.reset(ctx, instance))
		}
	}
	return errors.Join(failures...)
}

// reset gives a Mac a clean root, if it asks for one and no rollout is about to give it another.
func (w *Warden) reset(ctx context.Context, instance fleet.Instance) error {
	tags, now := instance.Tags, w.Clock.Now()
	if !tags.AsksForReset() || !tags.Managed() || tags.Operation() != "" || instance.State != fleet.Running {
		return nil
	}
	if held, err := w.held(ctx, "reset/"+string(instance.ID), fmt.Sprintf("reset %s, which is tagged %s", instance.ID, fleet.TagReset)); err != nil || held {
		return err
	}
	if wait, err := w.resetWaits(ctx, instance); err != nil || wait {
		return err
	}
	op := relaunch.NewReset(instance.ID)
	op.ID = registry.IDByHand(string(op.Kind), fmt.Sprint(instance.ID, instance.Root.Volume, tags[fleet.TagReset], now.Truncate(routineRetry).Unix()))
	return w.launch(ctx, op)
}

func (w *Warden) resetWaits(ctx context.Context, instance fleet.Instance) (bool, error) {
	running, err := store.ByKey(w.Store.Locks.List(ctx))
	if err != nil {
		return false, err
	}
	if instance.Group() == "" {
		return w.inRollout(ctx, instance.ID, running)
	}
	group, err := w.Cloud.Group(ctx, instance.Group())
	if err != nil {
		return false, err
	}
	if member, _ := group.Member(instance.ID); !member.Present() || member.Hook() != "" || relaunch.LeftToRollout(instance, group) {
		return true, nil
	}
	// The group can replace a member that has died only between resets.
	replaces := !group.SuspendedByOwner(fleet.ReplaceUnhealthy) && !group.SuspendedByOwner("Terminate") && !override.Rolling(group)
	return replaces && len(unhealthyAtRest(group, running)) > 0, nil
}

func (w *Warden) inRollout(ctx context.Context, id fleet.InstanceID, running locks) (bool, error) {
	for _, lock := range running {
		if lock.Value.Kind != operation.KindRollout {
			continue
		}
		stored, err := w.Store.Operation(ctx, lock.Value.Operation)
		if op, _ := stored.(*standalone.Operation); err != nil || op != nil && op.WillChange(id, w.Clock.Now()) {
			return true, err
		}
	}
	return false, nil
}

// unhealthyAtRest lists the members that their group wants to replace, and that are not being reset.
func unhealthyAtRest(group fleet.Group, running locks) (ids []fleet.InstanceID) {
	for _, member := range group.Members {
		if member.Unhealthy && member.InService() && running.kindOn(member.ID) != operation.KindReset {
			ids = append(ids, member.ID)
		}
	}
	return ids
}

// tendResets keeps a group from replacing members while one is being reset, and lets it again afterwards.
func (w *Warden) tendResets(ctx context.Context, group fleet.Group, running locks) error {
	resetting := slices.ContainsFunc(group.Members, func(m fleet.Member) bool { return running.kindOn(m.ID) == operation.KindReset })
	if !resetting && !group.Tags.Has(fleet.TagResetting) {
		return nil
	}
	if err := w.takeBackVerdicts(ctx, unhealthyAtRest(group, running)); err != nil {
		return err
	}
	if resetting {
		return w.SuspendForResets(ctx, group)
	}
	if override.Rolling(group) {
		return nil
	}
	if err := w.Cloud.Do(ctx, action.SetProcesses{Group: group.Name, Processes: []string{fleet.ReplaceUnhealthy}}); err != nil {
		return err
	}
	return w.Cloud.UntagGroup(ctx, group.Name, fleet.Tags{fleet.TagResetting: "true"})
}

// takeBackVerdicts marks as healthy the members whose only fault was the reboot of a reset.
func (w *Warden) takeBackVerdicts(ctx context.Context, unhealthy []fleet.InstanceID) error {
	for _, id := range unhealthy {
		latest, err := w.Store.Latest.Get(ctx, string(id))
		var op operation.Operation
		if latest.Exists() {
			op, err = w.Store.Operation(ctx, latest.Value)
		}
		if err != nil {
			return err
		}
		if op != nil && op.Head().Kind == operation.KindReset && op.Head().Error == nil && w.Clock.Now().Sub(op.Head().Ended) < verdictLag {
			if err := w.Cloud.Do(ctx, action.MarkHealthy{Instance: id}); err != nil {
				return err
			}
		}
	}
	return nil
}
