// Package override keeps track of the settings that an operation changes for its
// own sake, on a group or a host resource group, so that it can put them back.
package override

import (
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
)

// PausedProcesses would replace a member that is rebooting (G7), or start
// scrubs of their own (G8).
var PausedProcesses = []string{"AZRebalance", "HealthCheck", "ReplaceUnhealthy"}

// A Group is the settings that a refresh has overridden on a group, and the owner's own.
type Group struct {
	// Active is set once anything may have been borrowed.
	Active bool `json:"opened,omitempty"`
	// Owner is the size that is to be given back, and Set the size that the group
	// should have now. A number that is neither ours nor stale becomes the owner's (G14).
	Owner fleet.Size `json:"owner"`
	Set   fleet.Size `json:"set"`
	// Recent are the sizes that reads may go on showing after Written.
	Recent  []fleet.Size `json:"recent,omitempty"`
	Written time.Time    `json:"written,omitzero"`
	// Undated is set while Written is only when our last change was decided. Throttling may have held
	// that back, and the step that made it may have died, so it is dated by the next read.
	Undated bool `json:"undated,omitempty"`
	// Unsent is a change to Set that AWS has yet to confirm.
	Unsent *Resize `json:"unsent,omitempty"`
	// Decrements counts ours since a read last agreed with Set.
	Decrements int `json:"decrements,omitempty"`
	// Unfilled counts the launches that we have caused and not yet seen: by a raise, or by a termination with no decrement.
	Unfilled int `json:"unfilled,omitempty"`
	// Contested is set once someone has put back a desired size that we had lowered.
	Contested bool `json:"contested,omitempty"`

	// Template is the owner's, and Pin the one that the group is held to since Pinned.
	Template fleet.TemplateRef `json:"template"`
	Pin      fleet.TemplateRef `json:"pin,omitzero"`
	Pinned   time.Time         `json:"pinned,omitzero"`
	// Retemplated is set if someone else has since given the group a template of theirs.
	Retemplated bool `json:"retemplated,omitempty"`
	// Newest is the last version that the refresh made.
	Newest int64 `json:"newest,omitempty"`

	// Suspended are the processes that we suspended.
	Suspended []string `json:"suspended,omitempty"`
	// Protected are the members that we protected from scale-in, and ProtectsNew
	// is set if we did so for those to come.
	Protected   map[fleet.InstanceID]bool `json:"protected,omitempty"`
	ProtectsNew bool                      `json:"protectsNew,omitempty"`
	// OwnerProtects are the members that somebody else has protected.
	OwnerProtects []fleet.InstanceID `json:"ownerProtects,omitempty"`
	// ResourceGroup is what an earlier refresh left switched off in the host resource group.
	ResourceGroup fleet.HostManagement `json:"resourceGroup,omitzero"`
	// Noted are the TagOverrides tags that the group may have, with the values that it is known to have.
	Noted fleet.Tags `json:"noted,omitempty"`
	// MovesMembers is set once a refresh that planned to swap has to launch or terminate after all.
	MovesMembers bool `json:"unsettling,omitempty"`
	// Surging is set once the group has been raised above its owner's size.
	Surging bool `json:"surging,omitempty"`
}

// A Resize changes those of a group's numbers that are not nil.
type Resize struct {
	Min     *int `json:"min,omitempty"`
	Desired *int `json:"desired,omitempty"`
	Max     *int `json:"max,omitempty"`
}

// Expect notes the size that the group is about to have.
func (b *Group) Expect(size fleet.Size, now time.Time) {
	if !b.Undated && now.Sub(b.Written) > fleet.StaleFor {
		b.Recent = nil
	}
	b.Recent = append(slices.DeleteFunc(b.Recent, func(recent fleet.Size) bool { return recent == b.Set }), b.Set)
	b.Set, b.Written = size, now
}

// Resize writes down a new size, and returns the call that makes it. Only the
// numbers that change are sent, so as not to overwrite someone else's.
func (b *Group) Resize(group string, size fleet.Size, now time.Time, refused func(*fleet.Refusal)) action.Decision {
	changed := func(from, to int) *int {
		if from == to {
			return nil
		}
		return &to
	}
	b.Unsent = &Resize{Min: changed(b.Set.Min, size.Min), Desired: changed(b.Set.Desired, size.Desired), Max: changed(b.Set.Max, size.Max)}
	b.CountUnfilled(size.Desired - b.Set.Desired)
	b.Expect(size, now)
	return b.Send(group, now, refused)
}

// CountUnfilled notes that we have caused so many more launches or, if negative, that so many were made or called off.
func (b *Group) CountUnfilled(launches int) { b.Unfilled = max(0, b.Unfilled+launches) }

// SizeWithoutPurchase is the owner's size, less the launches that we would be the cause of. Where
// the resource group allocates hosts by itself, each of those that found no host would buy one (G2).
func (b *Group) SizeWithoutPurchase(members int) fleet.Size {
	size := b.Owner
	size.Desired = min(size.Desired, max(b.Set.Desired-b.Unfilled, members))
	size.Min = min(size.Min, size.Desired)
	return size
}

// Send returns the call that makes the Unsent change.
func (b *Group) Send(group string, now time.Time, refused func(*fleet.Refusal)) action.Decision {
	b.Written, b.Undated = now, true
	return action.Decision{Do: action.ResizeGroup{Group: group, Min: b.Unsent.Min, Desired: b.Unsent.Desired, Max: b.Unsent.Max}, Then: func(outcome action.Outcome) {
		unsent := *b.Unsent
		b.Unsent = nil
		if outcome.Refusal == nil {
			return
		}
		before := b.Recent[len(b.Recent)-1]
		for _, number := range []struct {
			sent, set *int
			was       int
		}{{unsent.Min, &b.Set.Min, before.Min}, {unsent.Desired, &b.Set.Desired, before.Desired}, {unsent.Max, &b.Set.Max, before.Max}} {
			if number.sent != nil {
				*number.set = number.was
			}
		}
		refused(outcome.Refusal)
	}}
}

// Reconcile takes in a group's size as it was read. It reports false while that
// may be from before our own last change.
func (b *Group) Reconcile(group fleet.Group, now time.Time) (settled bool) {
	seen := group.Size
	if b.Undated {
		b.Written, b.Undated = now, false
	}
	if seen == b.Set {
		b.Decrements = 0
		return true
	}
	if group.MayPredate(b.Written) && slices.Contains(b.Recent, seen) {
		return false
	}
	if seen.Min != b.Set.Min {
		b.Owner.Min = seen.Min
	}
	if seen.Max != b.Set.Max {
		b.Owner.Max = seen.Max
	}
	if seen.Desired != b.Set.Desired {
		b.Contested = b.Contested || seen.Desired > b.Set.Desired && b.Set.Desired < b.Owner.Desired
		// A scaler that wrote its usual number just before our decrements has asked for nothing new.
		if seen.Desired+b.Decrements != b.Owner.Desired {
			b.Owner.Desired = seen.Desired
		}
	}
	b.Owner.Desired = min(max(b.Owner.Desired, b.Owner.Min), b.Owner.Max)
	// A read that lags behind this one must not pass for a second change.
	b.Expect(seen, now)
	b.Decrements = 0
	return true
}

// Protect notes that the refresh has protected a member from scale-in.
func (b *Group) Protect(id fleet.InstanceID) {
	if b.Protected == nil {
		b.Protected = map[fleet.InstanceID]bool{}
	}
	b.Protected[id] = true
}

// ProtectedByOwner reports whether a member's protection is somebody else's doing.
func (b *Group) ProtectedByOwner(member fleet.Member) bool {
	return member.Protected && !b.Protected[member.ID]
}
