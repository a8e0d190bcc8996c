// Package roots lists the root volumes that changes have taken off their Macs and kept, and deletes them.
package roots

import (
	"context"
	"errors"
	"time"

	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/store"
)

// A Root is a kept root volume.
type Root struct {
	ID   fleet.VolumeID `json:"volumeId"`
	From string         `json:"instanceId"`
	GiB  int32          `json:"sizeGiB"`
	Type string         `json:"volumeType"`
	// KeptSince is zero if neither the volume's tags nor a record say.
	KeptSince    time.Time `json:"keptSince,omitzero"`
	CostPerMonth float64   `json:"usdPerMonth,omitempty"`
	// NeededBy is an unfinished operation that may swap the volume back in.
	NeededBy fleet.OperationID `json:"neededByOperationId,omitempty"`
	// Managed is set if its Mac was, so that the stack may delete it.
	Managed bool `json:"managed,omitempty"`
}

// OlderThan reports whether the root is known to have been kept for longer than some time.
func (r Root) OlderThan(age time.Duration, now time.Time) bool {
	return !r.KeptSince.IsZero() && now.Sub(r.KeptSince) > age
}

// List reads the kept roots that are attached to nothing.
func List(ctx context.Context, account *cloud.Account, records *store.Store) ([]Root, error) {
	volumes, err := account.KeptRoots(ctx)
	roots := []Root{}
	for _, volume := range volumes {
		root := Root{ID: volume.ID, From: volume.Tags[fleet.TagRetired], GiB: volume.GiB, Type: volume.Type, NeededBy: fleet.OperationID(volume.Tags[fleet.TagKeptFor]), Managed: volume.Tags.Managed()}
		root.KeptSince, _ = time.Parse(time.RFC3339, volume.Tags[fleet.TagRetiredAt]) // Without it, the record may tell.
		// The record decides; where that is not to be had, the volume's tags do.
		if err := root.consult(ctx, records); err != nil && !errors.As(err, new(*store.Unreadable)) {
			return nil, err
		}
		roots = append(roots, root)
	}
	return roots, err
}

// consult reads the record of the operation that may have taken the root off its instance.
func (r *Root) consult(ctx context.Context, records *store.Store) error {
	id := r.NeededBy
	if id == "" && fleet.InstanceID(r.From).Validate() == nil {
		latest, err := records.Latest.Get(ctx, r.From)
		if id = latest.Value; err != nil {
			return err
		}
	}
	if id.Validate() != nil {
		return nil
	}
	stored, err := records.Operation(ctx, id)
	if stored == nil {
		return err
	}
	op, _ := stored.(*relaunch.Operation)
	if r.NeededBy = ""; op == nil || op.Job() == nil || op.Job().Old.Root.Volume != r.ID && op.Job().EarlierRoot != r.ID {
		return nil
	}
	if r.KeptSince.IsZero() {
		r.KeptSince = op.Ended.Truncate(time.Second)
	}
	if op.Running() || op.Resumable() {
		r.NeededBy = op.ID
	} else if op.Parent != "" {
		// The rollout that it was part of may yet be rolled back.
		if stored, err = records.Operation(ctx, op.Parent); stored != nil && stored.Head().Running() {
			r.NeededBy = op.Parent
		}
	}
	return err
}

// Delete deletes a kept root. One that has gone already is no error.
func Delete(ctx context.Context, account *cloud.Account, root Root) error {
	outcome, err := account.Perform(ctx, action.DeleteVolume{Volume: root.ID})
	if refusal := outcome.Refusal; refusal != nil && refusal.Kind != fleet.Missing {
		return refusal.Failure(fleet.Failed, string(root.ID)+" could not be deleted")
	}
	return err
}
