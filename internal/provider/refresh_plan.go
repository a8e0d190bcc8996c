package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// ValidateConfig refuses what the command would. While a value is unknown, the apply does that.
func (refreshResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var m refreshModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &m)...); resp.Diagnostics.HasError() || m.Group.IsNull() && m.InstanceTags.IsNull() {
		return
	}
	if known(ctx, m.InstanceTags, m.Image, m.Type, m.NoSkipMatching, m.Canary, m.Checkpoints) {
		// The name has a validator of its own, and is often not yet known.
		m.Group = types.StringValue("any")
		_, err := m.draft()
		failed(&resp.Diagnostics, "Invalid macwarden_refresh", err)
	}
}

// ModifyPlan says what the rollout will do.
func (r refreshResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	var m, prior refreshModel
	if !req.State.Raw.IsNull() {
		resp.Diagnostics.Append(req.State.Get(ctx, &prior)...)
	}
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() || req.Plan.Raw.Equal(req.State.Raw) && prior.UpToDate.ValueBool() {
		return
	}
	m.Operation, m.Status, m.Outdated, m.UpToDate = types.StringUnknown(), types.StringUnknown(), types.Int64Unknown(), types.BoolValue(true)
	resp.Diagnostics.Append(resp.Plan.Set(ctx, m)...)
	switch m = m.after(prior); {
	case m.aimless():
	case r.unresolved || !req.Config.Raw.IsFullyKnown():
		resp.Diagnostics.AddWarning("A rollout may change "+m.subject(), lines("Its template version, or another argument, is not known until the apply.",
			fmt.Sprintf("If only the image changes, each Mac is swapped, and is out of service for about %s. Otherwise each is replaced, which takes a spare host or a scrub of hours.", fleet.Span(fleet.UsualDurations(anyMac).Swap)),
			fmt.Sprintf("At least %d%% stay in service, although one may always be out below 100%%.", numberOr(m.MinHealthy, rollout.DefaultPolicy().MinHealthy)), maySpend(m.MaxNewHosts)))
	default:
		foresee(&resp.Diagnostics, m.subject(), r.describe(ctx, m, &resp.Diagnostics))
	}
}

func (r refreshResource) describe(ctx context.Context, m refreshModel, diagnostics *diag.Diagnostics) error {
	draft, err := m.draft()
	if err != nil {
		return err
	}
	c, err := r.connect(ctx)
	if err != nil {
		return err
	}
	how := options(ctx, m.over)
	how.Detach = !m.waits()
	if same, err := c.SameWork(ctx, draft, how); err != nil || same != nil {
		if same != nil {
			diagnostics.AddWarning("The apply takes up a rollout of "+m.subject(), fmt.Sprintf("Operation %s was begun with the same arguments, and has not ended.", same.Head().ID))
		}
		return err
	}
	plan, err := c.Plan(ctx, draft, how)
	if err != nil {
		return err
	}
	var due rolloutFacts
	if g := plan.Refresh; g != nil {
		size := g.Overrides.Owner.Desired
		due = rolloutFacts{g.Total, size, g.Request.Floor(size), g.Preview.Undrained, g.Because, spends(g.Supply.Planned(), 0, g.Target.Type), g.Notes}
	} else if s := plan.Rollout; s != nil {
		due = rolloutFacts{s.Total, len(s.Macs), s.Floor(), s.Preview.Undrained, s.Because, maySpend(m.MaxNewHosts), s.Preview.Notes}
	}
	if due.total == 0 {
		return nil
	}
	var builds, approval string
	if due.undrained > 0 {
		builds = fleet.Capital(words(rollout.BuildsWillEnd(due.undrained, due.total)))
	}
	if m.Hold.ValueBool() {
		approval = "It also waits for approval. Find its id with macwarden ops list, and give that with macwarden ops approve."
	}
	diagnostics.AddWarning(fmt.Sprintf("A rollout changes %s by %s", m.subject(), plan.Strategy()), lines(
		fmt.Sprintf("%d of %s are changed by %s, because %s.", due.total, fleet.Count(due.size, "Mac"), plan.Strategy(), due.because),
		fmt.Sprintf("At least %d stay in service, and it takes %s.", due.floor, takes(c.Forecast(ctx, plan))),
		due.spends, initCost(c.InitCost(ctx, plan)), approval, builds, lines(slices.Clone(due.notes)...), r.recordsAtRisk(c)))
	return nil
}

// rolloutFacts are what the plans for a group and for standalone Macs have in common.
type rolloutFacts struct {
	total, size, floor, undrained int
	because, spends               string
	notes                         []string
}
