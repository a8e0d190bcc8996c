package client

import (
	"cmp"
	"context"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
)

// A Mac is what has been found of a declared one.
type Mac struct {
	// Instance is zero while none stands for it, and Last is then the one that did.
	Instance fleet.Instance
	Last     fleet.InstanceID
	// Operation is one on it that is running, or that has stopped short.
	Operation *relaunch.Operation
	// Elsewhere is an operation that has terminated it in order to replace it, and whose record is not here.
	Elsewhere fleet.OperationID
	// Returning is set if it is terminated, and the stack is about to bring it back.
	Returning bool
}

// Exists reports whether it has an instance, or is to get one.
func (m Mac) Exists() bool {
	return m.Instance.ID != "" || m.Operation != nil || m.Elsewhere != "" || m.Returning
}

// FindMac looks for a Mac by the instance that last stood for it, and by its name. Either may be empty.
func (c *Client) FindMac(ctx context.Context, name string, last fleet.InstanceID) (mac Mac, err error) {
	key := string(last)
	if last == "" {
		account, err := c.Cloud.ID(ctx)
		if err != nil {
			return mac, err
		}
		key = relaunch.LaunchLock(account, c.Cloud.Region, name)
	}
	if mac, err = c.follow(ctx, key, last); err != nil {
		return mac, err
	}
	if mac.Instance.ID == "" && mac.Operation == nil && name != "" {
		named, err := c.named(ctx, name)
		if err != nil {
			return mac, err
		}
		if named != "" {
			if mac, err = c.follow(ctx, string(named), named); err != nil {
				return mac, err
			}
		}
	}
	if group := mac.Instance.Group(); group != "" {
		return mac, fleet.Errorf(fleet.InvalidInput, "%s belongs to the Auto Scaling group %q, which launches and terminates it.", mac.Last, group).Try("Change it with: %s", advice.On(advice.Refresh, group))
	}
	if mac.Exists() || mac.Last == "" {
		return mac, nil
	}
	return mac, c.lookForSuccessor(ctx, &mac)
}

// follow goes from a lock's key through the operations that have each replaced the instance of the one before.
func (c *Client) follow(ctx context.Context, key string, last fleet.InstanceID) (Mac, error) {
	mac := Mac{Last: last}
	for mac.Operation == nil {
		op, err := c.latestOn(ctx, key)
		if err != nil {
			return mac, err
		}
		if op == nil {
			break
		}
		if op.Running() || op.Resumable() {
			mac.Operation = op
		}
		if op.Job() == nil || op.Job().Successor() == "" {
			break
		}
		mac.Last = op.Job().Successor()
		key = string(mac.Last)
	}
	instances, err := c.Cloud.Instances(ctx, mac.Last)
	if instance := instances[mac.Last]; !instance.State.Ending() {
		mac.Instance = instance
	}
	if err == nil && mac.Operation == nil && mac.Last != "" {
		mac.Operation, err = c.launching(ctx, mac.Last)
	}
	return mac, err
}

// launching is the running operation that has launched an instance, and whose lock is therefore on something else.
func (c *Client) launching(ctx context.Context, id fleet.InstanceID) (*relaunch.Operation, error) {
	locks, err := c.Store.Locks.List(ctx)
	for _, lock := range locks {
		if lock.Value.Kind.Machine() != operation.MachineRelaunch {
			continue
		}
		record, err := c.Registry.Holder(ctx, lock.Key)
		if op, _ := record.(*relaunch.Operation); err != nil || op != nil && op.Job() != nil && op.Job().Successor() == id {
			return op, err
		}
	}
	return nil, err
}

// latestOn is the operation that has a lock or last had it; nil if there is none on record.
func (c *Client) latestOn(ctx context.Context, key string) (*relaunch.Operation, error) {
	record, err := c.Registry.Holder(ctx, key)
	if err == nil && record == nil {
		latest, failure := c.Store.Latest.Get(ctx, key)
		if err = failure; latest.Exists() {
			record, err = c.Store.Operation(ctx, latest.Value)
		}
	}
	op, _ := record.(*relaunch.Operation)
	return op, err
}

// named is the live instance that carries a name, if any does.
func (c *Client) named(ctx context.Context, name string) (fleet.InstanceID, error) {
	instances, err := c.Cloud.InstancesTagged(ctx, fleet.TagName, name)
	var live []fleet.InstanceID
	for _, instance := range instances {
		if !instance.State.Ending() {
			live = append(live, instance.ID)
		}
	}
	if len(live) > 1 {
		return "", fleet.Errorf(fleet.InvalidInput, "%s all have the tag %s=%s, which has to tell one Mac from the others. Take it off all but one.", fleet.List(live), fleet.TagName, name)
	}
	return cmp.Or(live...), err
}

// lookForSuccessor is for a Mac whose instance has gone, with no operation here to account for that.
func (c *Client) lookForSuccessor(ctx context.Context, mac *Mac) error {
	if c.Deployed() {
		row, err := c.Store.Recoveries.Get(ctx, string(mac.Last))
		if mac.Returning = row.Value.Armed && row.Value.Spec.Tags.Recovers(fleet.OnTerminate); err != nil || mac.Returning {
			return err
		}
	}
	// An operation tags the old root for as long as it may need it.
	roots, err := c.Cloud.KeptRoots(ctx)
	i := slices.IndexFunc(roots, func(root fleet.Volume) bool {
		return root.Tags[fleet.TagRetired] == string(mac.Last) && fleet.OperationID(root.Tags[fleet.TagKeptFor]).Validate() == nil
	})
	if i < 0 {
		return err
	}
	id := fleet.OperationID(roots[i].Tags[fleet.TagKeptFor])
	gone, err := c.Store.Gone(ctx, id)
	if gone {
		mac.Elsewhere = id
	}
	return err
}

// ReplacedElsewhere refuses work on a Mac that is Elsewhere.
func (m Mac) ReplacedElsewhere() *fleet.Error {
	return fleet.Errorf(fleet.Busy, "%s was terminated by operation %s, which is to launch its successor and whose record is on another machine or engine. Finish it there.", m.Last, m.Elsewhere).
		Then("If that record is lost, take the tag %s off the old root volume. The Mac then counts as gone, and its volumes and interface stay for you to reuse.", fleet.TagKeptFor)
}
