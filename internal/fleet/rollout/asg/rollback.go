package asg

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// LastRefresh picks the refresh that a rollback undoes, from those of its group that have ended, newest first.
func LastRefresh(group string, ended []*Operation) (*Operation, *fleet.Error) {
	nothing := func(format string, args ...any) *fleet.Error {
		return fleet.Errorf(fleet.NotFound, "The group %q has nothing to return to: %s.", group, fmt.Sprintf(format, args...))
	}
	name := advice.New("%s %s", advice.On(advice.Refresh, group), advice.Image.To("IMAGE"))
	for _, last := range ended {
		switch r := last.Refresh; {
		case r.Request.Rollback && last.Status == operation.StatusSucceeded:
			return nil, nothing("operation %s has already undone its last refresh", last.ID).Try("To go to another image: %s", name)
		case !r.Overrides.Active || r.Request.Restore || r.Request.Rollback || r.Back != nil && r.Back.Fingerprint() == r.Target.Fingerprint():
			// It changed nothing, or is an attempt at this same rollback.
		case r.Back == nil:
			return nil, nothing("before operation %s it had no outdated member on an image that could still be launched", last.ID).Try("To name an image: %s", name)
		case r.rolledBack():
			return nil, nothing("its last refresh, operation %s, was rolled back already", last.ID).Try("To go to another image: %s", name)
		default:
			return last, nil
		}
	}
	return nil, nothing("no finished refresh of it is on record here").
		Try("If it was refreshed on the other engine, choose that with %s. Otherwise name the image: %s", advice.Engine, name)
}

// RollbackTarget is what the group ran before a refresh. source is that refresh's old version or, if that has been deleted, the group's own.
func RollbackTarget(last *Operation, group fleet.Group, source fleet.TemplateVersion) fleet.Setup {
	back := last.Refresh.Back
	asked := Request{Policy: rollout.Policy{Change: fleet.Change{Image: string(back.Image)}}}
	if len(group.Types) == 0 && !group.AnyType && !source.AnyType {
		asked.Type = back.Type
	}
	target := TargetOf(asked, group, source, back.Image)
	// The parameter is its owner's to set back. Until the end, launches need a version that names the image.
	target.Follows = source.Indirect() && group.Image() == ""
	return target
}

// Inherit gives a rollback the floor and the policies of the refresh that it undoes, unless it has its own.
func (r *Request) Inherit(last *Operation) {
	undone := last.Refresh.Request
	r.Policy.Inherit(undone.Policy)
	r.Protected, r.Standby = cmp.Or(r.Protected, undone.Protected), cmp.Or(r.Standby, undone.Standby)
}

// CheckUnchangedSince refuses to undo a refresh that others, of which there is no record here, have followed.
func CheckUnchangedSince(last *Operation, survey Survey) *fleet.Error {
	r := last.Refresh
	for _, running := range inventoryOf(survey.Group, survey.Instances, nil) {
		if running.Image != r.Target.Image && !slices.ContainsFunc(r.Before, func(before rollout.MemberCount) bool { return before.Image == running.Image }) {
			return fleet.Errorf(fleet.InvalidInput, "The group %q has members on %s, which came after operation %s, the last refresh on record here.", last.Target, running.Image, last.ID).
				Try("Name the image to return to: %s %s", advice.On(advice.Refresh, last.Target), advice.Image.To("IMAGE"))
		}
	}
	return nil
}
