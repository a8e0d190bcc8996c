package steps

import (
	"context"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/override"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
)

// What a reset or a retirement needs of its Mac's group.

func (s relaunchSteps) retire(ctx context.Context, op *relaunch.Operation) (action.Decision, error) {
	group, err := s.Cloud.Group(ctx, op.Job().Old.Group())
	if err != nil {
		return action.Decision{}, err
	}
	decision := op.Retire(group, s.Clock.Now())
	if decision.Do != nil {
		err = s.apply(ctx, op, decision)
	}
	op.Phase = op.Job().Phase()
	return decision, err
}

// prepareGroup comes between tagging the Mac as the operation's and changing it.
func (s relaunchSteps) prepareGroup(ctx context.Context, op *relaunch.Operation, mac fleet.Instance) (action.Decision, error) {
	switch op.Kind {
	case operation.KindRetire:
		return action.Decision{}, s.yieldToRefresh(ctx, mac)
	case operation.KindReset:
		return s.prepareReset(ctx, op, mac)
	}
	return action.Decision{}, nil
}

// yieldToRefresh calls a retirement off if a refresh has begun since it was decided. The member has been tagged
// as ours by now, so a refresh that begins later sees that.
func (s relaunchSteps) yieldToRefresh(ctx context.Context, member fleet.Instance) error {
	group, err := s.Cloud.Group(ctx, member.Group())
	if err == nil && group.Tags.Operation() != "" {
		return fleet.Errorf(fleet.Cancelled, "A refresh of the group %q has begun, so %s is not retired now.", group.Name, member.ID)
	}
	return err
}

// prepareReset goes by a read that shows the operation's own tag, since an earlier one may be from before the Mac asked (I3).
func (s relaunchSteps) prepareReset(ctx context.Context, op *relaunch.Operation, mac fleet.Instance) (action.Decision, error) {
	switch {
	case mac.Tags.Operation() == "" && s.Clock.Now().Sub(op.TaggedAt) <= fleet.StaleFor:
		return s.lookSoon(op.Head()), nil
	case !mac.Tags.AsksForReset():
		return action.Decision{}, fleet.Errorf(fleet.Cancelled, "%s no longer has the tag %s=%s.", mac.ID, fleet.TagReset, fleet.ResetNow)
	case mac.Group() == "":
		return action.Decision{}, nil
	}
	return action.Decision{}, s.prepareGroupForReset(ctx, mac)
}

// prepareGroupForReset comes after the member has been tagged as ours, so that a refresh which is just beginning either sees that or is seen here.
func (s relaunchSteps) prepareGroupForReset(ctx context.Context, member fleet.Instance) error {
	group, err := s.Cloud.Group(ctx, member.Group())
	if err != nil {
		return err
	}
	if relaunch.LeftToRollout(member, group) {
		return fleet.Errorf(fleet.Cancelled, "A refresh of the group %q has begun, and will see to %s.", group.Name, member.ID)
	}
	return s.SuspendForResets(ctx, group)
}

// SuspendForResets keeps a group from replacing the members that are rebooting (G7). The watcher resumes that when none is.
func (s *Steps) SuspendForResets(ctx context.Context, group fleet.Group) error {
	suspended := slices.Contains(group.Suspended, fleet.ReplaceUnhealthy)
	if !group.Tags.Has(fleet.TagResetting) {
		if suspended && !override.Rolling(group) {
			return nil // That is its owner's doing.
		}
		if err := s.Cloud.TagGroup(ctx, group.Name, fleet.Tags{fleet.TagResetting: "true"}); err != nil {
			return err
		}
	}
	if suspended {
		return nil
	}
	return s.Cloud.Do(ctx, action.SetProcesses{Group: group.Name, Processes: []string{fleet.ReplaceUnhealthy}, Suspended: true})
}
