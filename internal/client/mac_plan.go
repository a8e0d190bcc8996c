package client

import (
	"context"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
)

// A Wanted is a declared Mac, and how it may be brought about.
type Wanted struct {
	relaunch.Declaration
	fleet.Change
	DeleteRoot bool
	// Last is the instance that stood for it when it was last seen; empty if it is new.
	Last fleet.InstanceID
	// Untag are the tags that an earlier declaration had, and this one has not.
	Untag []string
	// KeepID refuses what would give it another instance.
	KeepID bool
}

// Draft is the operation of a kind that would make an instance as wanted.
func (w Wanted) Draft(kind operation.Kind, instance fleet.InstanceID) (*relaunch.Operation, error) {
	return relaunch.Declare(kind, w.Declaration, relaunch.Request{Instance: instance, Change: w.Change, DeleteRoot: w.DeleteRoot}, fleet.LocalTiming)
}

// A MacPlan is what it takes to make a Mac as it is wanted.
type MacPlan struct {
	// Edits change its tags and security groups, which takes no operation.
	Edits []action.Action
	// Plan has no Job if the Mac needs none.
	Plan
	// settings is the digest of the template's, for a Mac that has an instance.
	settings string
}

// PlanMac changes nothing. It is for a Mac with no operation in hand.
func (c *Client) PlanMac(ctx context.Context, mac Mac, want Wanted, options Options) (plan MacPlan, err error) {
	instance, kinds := mac.Instance, []operation.Kind{operation.KindLaunch}
	checker := c.Checks
	if instance.ID != "" && instance.Tags[fleet.TagName] != want.Name {
		if other, err := c.named(ctx, want.Name); err != nil {
			return plan, err
		} else if other != "" && other != instance.ID {
			return plan, nameTaken(want.Name, other)
		}
	}
	if instance.ID != "" {
		template, err := c.Checks.Template(ctx, want.Template)
		if err != nil {
			return plan, err
		}
		plan.Edits, plan.settings, kinds = c.edits(instance, want, template), template.Version.Rest, []operation.Kind{operation.KindRelaunch}
		if !instance.State.Up() && !instance.Tags.Has(fleet.TagParked) {
			kinds = append(kinds, operation.KindStart)
		}
		if !instance.Tags.Managed() {
			// The edits hand it to the stack, if there is one.
			checker = checker.Unconfined()
		}
	}
	for _, kind := range kinds {
		draft, err := want.Draft(kind, instance.ID)
		if err == nil {
			err = c.Identify(ctx, draft, options)
		}
		if err != nil {
			return plan, err
		}
		if job, err := checker.Relaunch(ctx, draft, false); err != nil || !job.Done() {
			plan.Draft, plan.Job = draft, job
			return plan, err
		}
	}
	return plan, nil
}

func (c *Client) edits(instance fleet.Instance, want Wanted, template fleet.TemplateLaunch) (edits []action.Action) {
	id, tags := string(instance.ID), want.AllTags(template.Spec.Tags, c.Deployed())
	if due := tags.Without(func(key string) bool { return instance.Tags.Has(key) && instance.Tags[key] == tags[key] }); len(due) > 0 {
		edits = append(edits, action.SetTags{Resource: id, Tags: due})
	}
	if dropped := instance.Tags.Without(func(key string) bool { return tags.Has(key) || !slices.Contains(want.Untag, key) }); len(dropped) > 0 {
		edits = append(edits, action.RemoveTags{Resource: id, Tags: dropped.Blank()})
	}
	if instance.Tags[fleet.TagTemplate] != template.Version.Rest {
		for _, nic := range template.Regrouped(instance) {
			edits = append(edits, action.SetSecurityGroups{Interface: nic})
		}
	}
	return edits
}

// MacIsAsWanted reports whether there is nothing for whoever declared a Mac to do.
// That is also so while the stack, or someone else, has it in hand.
func (c *Client) MacIsAsWanted(ctx context.Context, mac Mac, want Wanted, options Options) (bool, error) {
	switch op := mac.Operation; {
	case op != nil && op.Recovers():
		return op.Running(), nil
	case op != nil && op.Running() && op.Relaunch.Declared == nil && op.Kind != operation.KindTerminate:
		return c.Registry.Executor.Alive(ctx, op.Head())
	case op != nil, mac.Elsewhere != "":
		return false, nil
	case mac.Instance.ID == "":
		return mac.Returning, nil
	}
	plan, err := c.PlanMac(ctx, mac, want, options)
	if problem, refused := fleet.AsError(err); refused {
		return problem.Code == fleet.Busy, nil
	}
	stackStartsIt := plan.Job != nil && plan.Job.OnlyStarts && c.Deployed() && mac.Instance.Tags.Recovers(fleet.OnStop)
	return len(plan.Edits) == 0 && (plan.Job == nil || stackStartsIt), err
}

// NameTaken refuses a new Mac whose name is in use, unless by a Mac that is being terminated,
// or by that of an earlier attempt to create it which was cut short.
func (w Wanted) NameTaken(found Mac) *fleet.Error {
	tags, op := found.Instance.Tags, found.Operation
	if op != nil && op.Job() != nil && found.Instance.ID == "" {
		tags = op.Job().Old.Tags
	}
	if w.Last != "" || !found.Exists() || tags.Has(fleet.TagUnsaved) || op != nil && (op.Kind == operation.KindLaunch || op.Kind == operation.KindTerminate) {
		return nil
	}
	return nameTaken(w.Name, found.Last).Try("Choose another %s, or take that Mac over with %s.", advice.Name, advice.Import.To(found.Last))
}

func nameTaken(name string, by fleet.InstanceID) *fleet.Error {
	return fleet.Errorf(fleet.Busy, "%s already has the name %q, and a name is for one Mac in an account and Region.", by, name).AndUnchanged()
}

// FindWanted is FindMac. To a new Mac, one of its name that is out of service for good is as good as none.
func (c *Client) FindWanted(ctx context.Context, want Wanted) (Mac, error) {
	mac, err := c.FindMac(ctx, want.Name, want.Last)
	givenUp := mac.Operation == nil || !mac.Operation.Running() && mac.Operation.Kind != operation.KindLaunch
	if want.Last == "" && mac.Instance.ID == "" && givenUp {
		return Mac{}, err
	}
	return mac, err
}
