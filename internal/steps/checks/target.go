// Package checks reads what an operation is about, plans it, and refuses what
// cannot succeed. It changes nothing, so a front end can run it before asking.
package checks

import (
	"cmp"
	"context"
	"slices"

	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/steps/allow"
	"github.com/macwarden/macwarden/internal/steps/watch"
	"github.com/macwarden/macwarden/internal/store"
)

// A Checker runs the checks of relaunches and refreshes.
type Checker struct {
	Cloud   *cloud.Account
	Store   *store.Store
	Clock   clock.Clock
	Watcher *watch.Watcher
	Allow   *allow.List
}

// dropOrphanTag ignores the tag of an operation that ran from this store, and whose record is gone.
func (c *Checker) dropOrphanTag(ctx context.Context, tags fleet.Tags) error {
	id := tags.Operation()
	if id.Validate() != nil {
		return nil
	}
	if gone, err := c.Store.Gone(ctx, id); !gone {
		return err
	}
	latest, err := c.Store.Latest.List(ctx)
	if slices.ContainsFunc(latest, func(row store.Row[fleet.OperationID]) bool { return row.Value == id }) {
		delete(tags, fleet.TagOperation)
	}
	return err
}

// Instance reads the instance that an operation is about.
func (c *Checker) Instance(ctx context.Context, id fleet.InstanceID) (fleet.Instance, error) {
	instances, err := c.Cloud.Instances(ctx, id)
	instance, listed := instances[id]
	if err != nil || !listed {
		return instance, cmp.Or(err, error(fleet.NotInRegion("instance "+string(id), c.Cloud.Region)))
	}
	if err := c.dropSpentTag(ctx, instance.Tags); err != nil {
		return instance, err
	}
	return instance, c.dropOrphanTag(ctx, instance.Tags)
}

// dropSpentTag ignores the tag of an operation that is known to have ended; a
// read can still show it (I3).
func (c *Checker) dropSpentTag(ctx context.Context, tags fleet.Tags) error {
	if tags.Operation().Validate() != nil {
		return nil
	}
	op, err := c.Store.Operation(ctx, tags.Operation())
	if op != nil && !op.Head().Running() {
		delete(tags, fleet.TagOperation)
		if refresh, isRefresh := op.(*asg.Operation); isRefresh {
			refresh.SettleTags(tags)
		}
	}
	if store.IsDamaged(err) {
		return nil // The tag stands, and whoever needs the record meets the damage.
	}
	return err
}

// Group reads the group that an operation is about.
func (c *Checker) Group(ctx context.Context, name string) (fleet.Group, error) {
	group, err := c.Cloud.Group(ctx, name)
	if err != nil {
		return group, err
	}
	return group, c.dropSpentTag(ctx, group.Tags)
}

// GroupOf is Group for an operation that is running, whose own tag needs no looking up.
func (c *Checker) GroupOf(ctx context.Context, op *asg.Operation) (fleet.Group, error) {
	group, err := c.Cloud.Group(ctx, op.Target)
	if err != nil || group.Tags.Operation() == op.ID {
		return group, err
	}
	return group, c.dropSpentTag(ctx, group.Tags)
}

// Unconfined is the same checker without the stack's allow list, for asking what would happen once that is in order.
func (c *Checker) Unconfined() *Checker {
	unconfined := *c
	unconfined.Allow = nil
	return &unconfined
}
