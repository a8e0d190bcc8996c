package provider

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
)

// ModifyPlan says what the apply will do to the Mac, and which of its results will stay.
func (r instanceResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	p := instancePlan{session: r.session, diagnostics: &resp.Diagnostics}
	if !req.State.Raw.IsNull() {
		resp.Diagnostics.Append(req.State.Get(ctx, &p.prior)...)
	}
	if req.Plan.Raw.IsNull() {
		p.warnOfDestruction(ctx)
		return
	}
	if resp.Diagnostics.Append(req.Config.Get(ctx, &p.instanceModel)...); resp.Diagnostics.HasError() {
		return
	}
	p.planTags(ctx)
	subnet, was := p.Subnet, p.prior.Subnet
	p.UpToDate = types.BoolValue(true)
	if subnet.IsNull() {
		p.Subnet = types.StringUnknown()
	}
	switch {
	case req.State.Raw.IsNull():
		p.planCreation(ctx)
	case !subnet.IsNull() && !was.IsNull() && !subnet.Equal(was):
		p.instanceResults, resp.RequiresReplace = unknownResults(), path.Paths{path.Root("subnet_id")}
		p.warn(fleet.Capital(p.subject())+" is destroyed and launched anew", "An instance cannot change its subnet.", p.describeReplacement(), maySpend(p.MaxNewHosts))
	case req.Plan.Raw.Equal(req.State.Raw) && p.prior.UpToDate.ValueBool() && p.AllTags.Equal(p.prior.AllTags):
		p.instanceModel = p.prior
	default:
		if !was.IsNull() {
			p.Subnet = was
		}
		p.planUpdate(ctx)
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, p.instanceModel)...)
}

// An instancePlan is the planned model, as it is worked out.
type instancePlan struct {
	*session
	instanceModel
	prior       instanceModel
	diagnostics *diag.Diagnostics
}

func unknownResults() instanceResults {
	later := types.StringUnknown()
	return instanceResults{later, later, later, later, later, later, later, later, later}
}

func (p *instancePlan) planTags(ctx context.Context) {
	tags := fleet.Tags{}
	maps.Copy(tags, p.defaultTags)
	maps.Copy(tags, tagsIn(p.Tags))
	if p.AllTags = mapOf(tags); p.unresolved || !known(ctx, p.Tags) {
		p.AllTags = types.MapUnknown(types.StringType)
	}
}

// ValidateConfig refuses what is wrong whatever the account holds.
func (instanceResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var m instanceModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &m)...); !resp.Diagnostics.HasError() {
		change := m.change()
		// These have validators of their own.
		change.Image, change.Type, change.Strategy = "", "", ""
		failed(&resp.Diagnostics, "Invalid macwarden_instance", cmp.Or(change.Validate(fleet.MaxNewHosts), m.timing().Validate(), relaunch.ValidateTags(tagsIn(m.Tags))))
	}
}

// decided reports whether all that decides the strategy and the hosts is known.
func (p *instancePlan) decided(ctx context.Context) bool {
	return !p.unresolved && known(ctx, p.Name, p.TemplateID, p.Version, p.Image, p.Type, p.Hosts, p.Pool, p.Strategy, p.MaxNewHosts)
}

func (p *instancePlan) warn(summary string, sentences ...string) {
	p.diagnostics.AddWarning(summary, lines(sentences...))
}

// planCreation is also asked for the second half of a replacement. Terraform then drops its warnings, unless the resource is tainted.
func (p *instancePlan) planCreation(ctx context.Context) {
	p.instanceResults = unknownResults()
	if !p.decided(ctx) {
		if p.MaxNewHosts.IsUnknown() || p.MaxNewHosts.ValueInt64() > 0 {
			p.warn(fleet.Capital(p.subject())+" may need a new host", "Its template or its hosts are not known until the apply.", maySpend(p.MaxNewHosts))
		}
		return
	}
	want := p.wanted(instanceModel{})
	c, mac, err := p.find(ctx, want)
	switch taken := want.NameTaken(mac); {
	case foresee(p.diagnostics, p.subject(), err):
	case taken != nil:
		p.warn(fmt.Sprintf("The name of %s is in use by %s", p.subject(), mac.Last), "If this plan destroys that Mac first, this one takes its place.", p.describeReplacement(), maySpend(p.MaxNewHosts),
			"Otherwise the apply will fail. "+words(taken.Remedy))
	case mac.Exists():
		p.warn("The apply takes up earlier work on "+p.subject(), "An apply that was interrupted has begun to create or destroy it. This one finishes that, and launches no second Mac beside it.")
	default:
		if plan, err := c.PlanMac(ctx, mac, want, options(ctx, p.over)); !foresee(p.diagnostics, p.subject(), err) {
			p.describeLaunch(ctx, c, plan.Plan)
		}
	}
}

func (p *instancePlan) find(ctx context.Context, want client.Wanted) (*client.Client, client.Mac, error) {
	c, err := p.connect(ctx)
	if err != nil {
		return nil, client.Mac{}, err
	}
	mac, err := c.FindWanted(ctx, want)
	return c, mac, err
}

func (p *instancePlan) planUpdate(ctx context.Context) {
	p.instanceResults = unknownResults()
	strategy, was := fleet.Strategy(p.Strategy.ValueString()), p.prior.instanceResults
	alive := was.State.ValueString() != string(fleet.Terminated)
	if !p.decided(ctx) {
		p.describeUndecided()
	} else if plan, planned := p.planJob(ctx); !planned {
		return
	} else if plan.Job == nil {
		// An address or a state that is still on its way would break this promise.
		if was.State.ValueString() == string(fleet.Running) {
			p.instanceResults = was
		}
		return
	} else if plan.Job.Strategy != fleet.Move {
		// A move that was not asked for may fall back on a replace.
		strategy = plan.Job.Strategy
	}
	if alive && (strategy == fleet.Swap || strategy == fleet.Move) {
		p.Instance = was.Instance
	}
	if alive && strategy != fleet.Surge && !p.Strategy.IsUnknown() {
		p.Zone, p.Interface, p.PrivateIP = was.Zone, was.Interface, was.PrivateIP
	}
}

// planJob reports whether the work is known, and warns of it either way.
func (p *instancePlan) planJob(ctx context.Context) (plan client.MacPlan, planned bool) {
	want := p.wanted(p.prior)
	c, mac, err := p.find(ctx, want)
	switch {
	case foresee(p.diagnostics, p.subject(), err):
	case mac.Operation != nil:
		p.warn("The apply first finishes an earlier change of "+p.subject(), fmt.Sprintf("Operation %s, a %s, has not ended well. The apply sees it to its end, and then changes whatever still differs.", mac.Operation.ID, mac.Operation.Kind))
	case mac.Elsewhere != "":
		foresee(p.diagnostics, p.subject(), mac.ReplacedElsewhere())
	case mac.Instance.ID == "":
		p.warn(fleet.Capital(p.subject())+" is terminated", "The apply waits for the stack to bring it back, or launches it anew.", maySpend(p.MaxNewHosts))
	default:
		plan, err = c.PlanMac(ctx, mac, want, options(ctx, p.over))
		if planned = !foresee(p.diagnostics, p.subject(), err); planned && plan.Job != nil {
			p.describeChange(ctx, c, plan.Plan)
		}
	}
	return plan, planned
}
