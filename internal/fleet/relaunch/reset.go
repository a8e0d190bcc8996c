package relaunch

import (
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/override"
)

// NewReset drafts the swap that a Mac has asked for with TagReset.
func NewReset(id fleet.InstanceID) *Operation {
	op, _ := New(operation.KindReset, Request{Instance: id}, fleet.StackTiming) // The id is EC2's.
	op.StartedBy = "the tag " + fleet.TagReset
	return op
}

// LeftToRollout reports whether a refresh of its group decides what a member's new root is to be.
func LeftToRollout(instance fleet.Instance, group fleet.Group) bool {
	return instance.Tags[fleet.TagReset] == fleet.ResetNow && override.Rolling(group)
}

// reset has no way back: the old root is what a build has had its hands on.
func (p *planner) reset() *fleet.Error {
	j, group := p.job, p.survey.Group
	if obstacle := swapObstacle(p.survey, false); obstacle != "" {
		return fleet.Errorf(fleet.IncompatibleImage, "%s cannot be reset, and stays out of service: %s.", p.spec.ID, obstacle)
	}
	j.Strategy, j.Because, j.Route, j.Swap = fleet.Swap, "it has asked for a clean root", job.RouteOf(fleet.Swap), &job.RootSwap{}
	if p.survey.Swapped {
		j.Swap.Image = j.Want.Image
	}
	if group == nil {
		// The root that it had before its first reset may hold its owner's work.
		j.Resets, j.DeleteRoot = true, p.spec.RootVolume.Tags.Has(fleet.TagResetRoot)
		return nil
	}
	if !group.Tags.Managed() {
		return fleet.Errorf(fleet.NotManaged, "%s cannot be reset: its group %q lacks the tag %s=true, and would replace it while it reboots.", p.spec.ID, group.Name, fleet.TagManaged)
	}
	j.Member, j.DeleteRoot, j.Documents, j.TargetGroups = true, true, fleet.DocumentsOf(group.Tags, p.spec.Tags), group.TargetGroups
	if len(group.TargetGroups) > 0 {
		j.Route = slices.Insert(j.Route, 1, operation.PhaseDeregister)
	}
	return nil
}
