package asg

import (
	"maps"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
)

// A member that tags itself for a reset has left service. The refresh changes it at once if it would have
// changed it anyway, and otherwise leaves it to the stack, which may also be retiring members.

// asksForReset reports whether a member waits for this refresh to decide what its new root is to be.
func (r *reconciler) asksForReset(id fleet.InstanceID) bool {
	return r.seen.Flagged[id].Tags[fleet.TagReset] == fleet.ResetNow && !r.takenByStack(id)
}

// takenByStack reports whether another operation has a member, or is about to.
func (r *reconciler) takenByStack(id fleet.InstanceID) bool {
	tags := r.seen.Flagged[id].Tags
	return tags.Operation() != "" || tags[fleet.TagReset] == fleet.ResetSameImage || r.Away[id]
}

// trackResets follows the members that the stack has, until it can read what they came back with.
func (r *reconciler) trackResets() {
	for _, id := range slices.Sorted(maps.Keys(r.Away)) {
		instance, read := r.seen.Instances[id]
		switch {
		case !r.members[id].Present():
			delete(r.Away, id)
		case !read || instance.Tags[fleet.TagReset] == fleet.ResetSameImage:
		case instance.Tags.Operation() != "":
			if _, outdated := r.Todo[id]; outdated {
				r.Progressed = r.now
			}
		default:
			if delete(r.Away, id); r.Todo[id].Swap != nil {
				facts := r.Todo[id].Swap
				facts.Root, facts.RootVolume.ID = instance.Root, instance.Root.Volume
			}
		}
	}
	for id := range r.seen.Flagged {
		if r.members[id].Present() && r.takenByStack(id) {
			r.noteAway(id)
		}
	}
}

func (r *reconciler) noteAway(id fleet.InstanceID) {
	if r.Away == nil {
		r.Away = map[fleet.InstanceID]bool{}
	}
	r.Away[id], r.Rebooted[id] = true, true
}

// passOnResets hands the stack the members that ask for a reset, and that the refresh has not begun on.
func (r *reconciler) passOnResets() {
	for _, member := range r.seen.Group.Members {
		task := r.Tasks[member.ID]
		if r.asksForReset(member.ID) && member.Present() && (task == nil || task.Purpose != Retiring && !task.Ended.IsZero()) {
			r.noteAway(member.ID)
			r.try(action.SetTags{Resource: string(member.ID), Tags: fleet.Tags{fleet.TagReset: fleet.ResetSameImage}})
		}
	}
}
