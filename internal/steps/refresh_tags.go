package steps

import (
	"context"
	"maps"

	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
)

// saveWithTags stores the record, and notes on the group what has to be put back should the record be lost.
func (s refreshSteps) saveWithTags(ctx context.Context, op *asg.Operation) error {
	overrides, tags := &op.Refresh.Overrides, op.OverrideTags()
	merged := fleet.Tags{}
	maps.Copy(merged, overrides.Noted)
	maps.Copy(merged, tags)
	if maps.Equal(merged, overrides.Noted) {
		return s.Registry.Save(ctx, op)
	}
	// The record comes first, so that it knows of every tag that has to be removed.
	overrides.Noted = merged.Blank()
	if err := s.Registry.Save(ctx, op); err != nil {
		return err
	}
	if err := s.warnIfRefused(op, "The group's own size and settings could not be noted in its tags", s.Cloud.TagGroup(ctx, op.Target, tags)); err != nil {
		return err
	}
	overrides.Noted = merged
	return nil
}

// settleTags removes those tags, but for the size if that has yet to be given back.
func (s refreshSteps) settleTags(ctx context.Context, op *asg.Operation) error {
	set, remove := op.FinalTags()
	if len(set) > 0 {
		if err := s.warnIfRefused(op, "The owner's size could not be noted in the group's tags", s.Cloud.TagGroup(ctx, op.Target, set)); err != nil {
			return err
		}
	}
	return s.warnIfRefused(op, "The tags "+fleet.TagOverrides+"N could not be taken off the group", s.Cloud.UntagGroup(ctx, op.Target, remove))
}

func (s refreshSteps) warnIfRefused(op *asg.Operation, what string, err error) error {
	if refusal, refused := cloud.AsRefusal(err); refused {
		op.Warn(s.Clock.Now(), "%s: %s.", what, refusal)
		return nil
	}
	return err
}
