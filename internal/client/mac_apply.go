package client

import (
	"cmp"
	"context"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
)

// An Applied is what came of making a Mac as it is wanted, or of terminating it.
type Applied struct {
	// Mac is as it was last seen, and Operations are those that were run or awaited.
	Mac
	Operations []operation.Summary
}

// ApplyMac makes a Mac as it is wanted. It first finishes whatever was begun on it, so it can be called again after any failure.
func (c *Client) ApplyMac(ctx context.Context, want Wanted, options Options) (done Applied, err error) {
	a := &applier{Client: c, name: want.Name, options: options}
	if a.Mac, err = c.FindWanted(ctx, want); err == nil && want.NameTaken(a.Mac) != nil {
		// The same Terraform apply may be about to terminate it.
		err = a.lookAfter(ctx)
	}
	if problem := want.NameTaken(a.Mac); err != nil || problem != nil {
		return done, cmp.Or(err, error(problem))
	}
	if err = a.finishEarlierWork(ctx, want); err == nil {
		err = a.converge(ctx, want)
	}
	return a.Applied, err
}

// ClaimMac notes that whoever declared a new Mac now knows of it. From then on its name is in use.
func (c *Client) ClaimMac(ctx context.Context, id fleet.InstanceID) error {
	return c.edit(ctx, id, action.RemoveTags{Resource: string(id), Tags: fleet.Tags{fleet.TagUnsaved: ""}})
}

func (c *Client) edit(ctx context.Context, id fleet.InstanceID, edits ...action.Action) error {
	for _, edit := range edits {
		if outcome, err := c.Cloud.Perform(ctx, edit); err != nil {
			return err
		} else if outcome.Refusal != nil {
			return outcome.Refusal.Failure(fleet.Failed, "The tags or security groups of "+string(id)+" could not be changed")
		}
	}
	return nil
}

type applier struct {
	*Client
	Applied
	name    string
	options Options
}

func (a *applier) timing() fleet.Timing {
	timing := a.Timing
	a.options.Timing(&timing)
	return timing
}

// lookAfter finds the Mac again once reads have had time to show a change (I3).
func (a *applier) lookAfter(ctx context.Context) error {
	if err := a.Clock.Sleep(ctx, a.timing().Lag()); err != nil {
		return err
	}
	mac, err := a.FindMac(ctx, a.name, a.Last)
	if err == nil {
		a.Mac = mac
	}
	return err
}

// note takes in how an operation has ended, and returns its failure.
func (a *applier) note(ctx context.Context, op operation.Operation, err error) error {
	if op == nil || err != nil {
		return err
	}
	summary := op.Summary()
	a.Operations, a.Last = append(a.Operations, summary), cmp.Or(summary.Instance, a.Last)
	if err := a.lookAfter(ctx); summary.Error == nil {
		return err
	}
	return summary.Error
}

// finishEarlierWork sees the Mac's operation to its end, whoever began it.
func (a *applier) finishEarlierWork(ctx context.Context, want Wanted) error {
	for since := a.Clock.Now(); a.Operation != nil || a.Returning || a.Elsewhere != ""; {
		var err error
		switch op := a.Operation; {
		case a.Elsewhere != "":
			return a.ReplacedElsewhere()
		case op == nil && a.Clock.Now().Sub(since) > fleet.SettingLag:
			return fleet.Errorf(fleet.Busy, "%s is terminated, and the stack has yet to bring it back as its tag %s asks. If the stack is paused, let it go on.", a.Last, fleet.TagRelaunch)
		case op == nil:
			err = a.lookAfter(ctx)
		default:
			// The failure of work that is no longer wanted does not stand in the way of what is.
			if err = a.finish(ctx, op, want); a.Operation == nil && a.Instance.ID != "" && !want.asks(op) {
				err = ctx.Err()
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w Wanted) asks(op *relaunch.Operation) bool {
	declared, request := op.Relaunch.Declared, op.Relaunch.Request
	return declared != nil && declared.Template == w.Template && request.Image == w.Image && request.Type == w.Type
}

func (a *applier) finish(ctx context.Context, op *relaunch.Operation, want Wanted) error {
	record := &Record{op, a.records(), a.env}
	if j := op.Job(); j != nil && (!op.Running() || !a.Deployed()) && j.Want.OnHost {
		// The declaration may have gained hosts, or consent, since. Resuming stores them; following a live process does not.
		j.Widen(want.Hosts, want.Pool, want.MaxNewHosts)
	}
	run := record.carryOn
	if op.Running() {
		run = record.seeThrough
	}
	ended, err := run(ctx, a.options)
	return a.note(ctx, ended, err)
}

// converge is for a Mac that no operation has in hand.
func (a *applier) converge(ctx context.Context, want Wanted) error {
	if a.Instance.ID == "" && want.KeepID {
		return fleet.Errorf(fleet.NotFound, "%s has been terminated since the plan was made. Plan again.", a.Last)
	}
	unproven := a.Instance.Tags.Has(fleet.TagUnsaved) && len(a.Operations) == 0
	if holder := a.Instance.Tags.Operation(); unproven && holder != "" && a.Instance.Placement.ResourceGroup == "" {
		// Its launch was cut short, and the record lost. All that is left of that is to see it into service.
		if err := a.editAndLook(ctx, action.RemoveTags{Resource: string(a.Last), Tags: fleet.Tags{fleet.TagOperation: string(holder)}}); err != nil {
			return err
		}
	}
	plan, err := a.PlanMac(ctx, a.Mac, want, a.options)
	if problem, _ := fleet.AsError(err); problem != nil && problem.Code == fleet.NotFound {
		// A template version, subnet or host from the same apply may not show yet (I3).
		if err = a.lookAfter(ctx); err == nil {
			plan, err = a.PlanMac(ctx, a.Mac, want, a.options)
		}
	}
	if err != nil {
		return unchanged(err)
	}
	if j := plan.Job; j != nil && want.KeepID && j.Strategy != "" {
		if !slices.Contains([]fleet.Strategy{fleet.Swap, fleet.Move}, j.Strategy) {
			return fleet.Errorf(fleet.Busy, "%s was to keep its id, but the change now takes a %s, because %s. Plan again.", a.Last, j.Strategy, j.Because).AndUnchanged()
		}
		// A strategy that is asked for does not fall back on a replace.
		want.Strategy = j.Strategy
	}
	if err := a.editAndLook(ctx, plan.Edits...); err != nil {
		return err
	}
	switch {
	case plan.Job != nil:
		err = a.begin(ctx, want, plan.Draft.Head().Kind)
	case unproven:
		err = a.begin(ctx, want, operation.KindStart)
	}
	if err != nil || a.Instance.ID == "" || plan.settings == "" || a.Instance.Tags[fleet.TagTemplate] == plan.settings {
		return err
	}
	return a.edit(ctx, a.Last, action.SetTags{Resource: string(a.Last), Tags: fleet.Tags{fleet.TagTemplate: plan.settings}})
}

func (a *applier) editAndLook(ctx context.Context, edits ...action.Action) error {
	if err := a.edit(ctx, a.Last, edits...); err != nil || len(edits) == 0 {
		return err
	}
	return a.lookAfter(ctx)
}

func (a *applier) begin(ctx context.Context, want Wanted, kind operation.Kind) error {
	draft, err := want.Draft(kind, a.Instance.ID)
	if err != nil {
		return err
	}
	op, err := a.Start(ctx, draft, a.options)
	return a.note(ctx, op, err)
}
