package checks

import (
	"context"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/store"
)

// planRollback plans a refresh to what a group ran before its last one.
func (c *Checker) planRollback(ctx context.Context, op *asg.Operation, group fleet.Group) (*asg.Refresh, error) {
	ended, err := store.Ended(ctx, c.Store, func(other *asg.Operation) bool { return other.LockKey() == op.LockKey() })
	if err != nil {
		return nil, err
	}
	last, problem := asg.LastRefresh(group.Name, ended)
	if problem != nil {
		return nil, problem
	}
	back := last.Refresh.Back
	source, err := c.Cloud.TemplateVersion(ctx, fleet.NumberedVersion(back.Source.Template, back.Source.Number))
	if err == nil && source.Number == 0 {
		if source, err = c.Cloud.TemplateVersion(ctx, group.Template); err == nil && source.Rest != back.Source.Rest {
			return nil, fleet.Errorf(fleet.NotFound, "The group %q cannot go back to before operation %s: version %d of %s has been deleted.", group.Name, last.ID, back.Source.Number, back.Source.Template).
				Try("Name another version: %s %s", advice.On(advice.Refresh, group.Name), advice.TemplateVersion.To("NUMBER"))
		}
	}
	if err != nil {
		return nil, err
	}
	target := asg.RollbackTarget(last, group, source)
	survey, err := c.SurveyGroup(ctx, op, group, target)
	if err != nil {
		return nil, err
	}
	if image := survey.Images[target.Image]; image == nil || !image.Available() {
		return nil, fleet.Errorf(fleet.NotFound, "The group %q cannot go back to before operation %s: its image %s is gone.", group.Name, last.ID, target.Image).
			Try("Name another image: %s %s", advice.On(advice.Refresh, group.Name), advice.Image.To("IMAGE"))
	}
	if problem := asg.CheckUnchangedSince(last, survey); problem != nil {
		return nil, problem
	}
	asked := asg.Operation{Header: op.Header, Refresh: &asg.Refresh{Request: op.Refresh.Request}}
	asked.Refresh.Request.Inherit(last)
	refresh, err := c.planRefresh(ctx, &asked, target, survey)
	if err == nil {
		refresh.Reverts = last.ID
	}
	return refresh, err
}

// earlier finds what an instance was before the change that a rollback undoes.
func (c *Checker) earlier(ctx context.Context, op *relaunch.Operation, instance fleet.Instance) (*relaunch.Earlier, error) {
	var ended []*relaunch.Operation
	var err error
	if named := op.Relaunch.Reverts; named == "" {
		ended, err = store.Ended(ctx, c.Store, func(*relaunch.Operation) bool { return true })
	} else {
		var stored operation.Operation
		if stored, err = c.Store.Operation(ctx, named); stored != nil {
			ended = append(ended, stored.(*relaunch.Operation))
		}
	}
	if err != nil {
		return nil, err
	}
	last, problem := relaunch.LastChange(instance, ended)
	if problem != nil {
		return nil, problem
	}
	earlier := last.Earlier()
	if root := earlier.Root.ID; root != "" {
		volumes, err := c.Cloud.Volumes(ctx, root)
		if earlier.Root = volumes[root]; err != nil {
			return nil, err
		}
	}
	return &earlier, nil
}
