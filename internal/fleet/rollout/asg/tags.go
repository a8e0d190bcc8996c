package asg

import (
	"maps"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/override"
)

// The lists in a group's tags are bounded, since a group has room for 50 tags in all.
const (
	mostProtectedNoted = 40
	mostInFlightNoted  = 20
)

// OverrideTags are the tags that the group should have before the refresh makes its next calls.
func (o *Operation) OverrideTags() fleet.Tags {
	r := o.Refresh
	if !r.Overrides.Active && o.ResourceGroup == nil {
		return nil
	}
	overrides := r.Overrides
	b := overrides.Sizes(o.ID, overrides.Recent)
	b.Suspended, b.ProtectsNew, b.Unfilled = overrides.Suspended, overrides.ProtectsNew, overrides.Unfilled
	if o.ResourceGroup != nil {
		b.ResourceGroup = o.ResourceGroup.Owners
	}
	if aim := r.launches(); overrides.Pin != (fleet.TemplateRef{}) {
		b.Template = &override.Template{Pin: overrides.Pin, Owners: r.lastingRef(), Retemplated: overrides.Retemplated, Newest: overrides.Newest, Source: aim.Source.Number, Follows: aim.Follows}
	}
	switch {
	case !overrides.ProtectsNew && len(overrides.Protected) <= mostProtectedNoted:
		b.Protected = slices.Sorted(maps.Keys(overrides.Protected))
	case len(overrides.OwnerProtects) <= mostProtectedNoted:
		b.Protected, b.AllBut = overrides.OwnerProtects, true
	default:
		b.Partial = true
	}
	b.InFlight = map[fleet.InstanceID]fleet.VolumeID{}
	for _, id := range slices.Sorted(maps.Keys(r.Tasks)) {
		switch task := r.Tasks[id]; {
		case task.Purpose == Arriving && !task.Job.Drained, task.Purpose == Swapping && task.Job.Done():
		case len(b.InFlight) == mostInFlightNoted:
			b.Partial = true
		default:
			b.InFlight[id] = task.Job.Old.Root.Volume
		}
	}
	return fleet.EncodeTags(fleet.TagOverrides, b)
}

// OwesSize reports whether the operation is a refresh that has left its group at another size than its owner's.
func (o *Operation) OwesSize() bool {
	return o.Refresh.Overrides.Set != o.Refresh.Overrides.Owner
}

// FinalTags are the tags to set and to remove at the end of a refresh. The
// owner's size stays on the group until it has been given back.
func (o *Operation) FinalTags() (set, remove fleet.Tags) {
	r := o.Refresh
	if !r.Overrides.Active && r.Overrides.Noted == nil {
		return nil, nil
	}
	if o.OwesSize() {
		set = fleet.EncodeTags(fleet.TagOverrides, r.Overrides.Sizes(o.ID, nil))
	}
	return set, fleet.KeysWithPrefix(fleet.TagOverrides, r.Overrides.Noted).Without(set.Has)
}

// SettleTags makes a group's tags what the operation left them as. A read that
// still shows its TagOperation is from before that (I3).
func (o *Operation) SettleTags(tags fleet.Tags) {
	set, remove := o.FinalTags()
	maps.Copy(tags, set)
	maps.DeleteFunc(tags, func(key, _ string) bool { return remove.Has(key) })
}
