package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// refreshResource is macwarden_refresh.
type refreshResource struct{ *session }

func (refreshResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "macwarden_refresh"
}

// Create saves nothing of a rollout that fails, so that the next plan has it again.
func (r refreshResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m refreshModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	if m.take(r.roll(ctx, m, &resp.Diagnostics)); !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}
}

func (r refreshResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m, prior refreshModel
	if resp.Diagnostics.Append(slices.Concat(req.Plan.Get(ctx, &m), req.State.Get(ctx, &prior))...); resp.Diagnostics.HasError() {
		return
	}
	if rolled := m.after(prior); rolled.aimless() {
		m.Operation, m.Status, m.Outdated = prior.Operation, prior.Status, prior.Outdated
	} else {
		m.take(r.roll(ctx, rolled, &resp.Diagnostics))
	}
	// After a failure the state stays as it was, so the next plan shows the change again.
	if !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}
}

func (r refreshResource) roll(ctx context.Context, m refreshModel, diagnostics *diag.Diagnostics) (summary operation.Summary) {
	what := "Could not refresh " + m.subject()
	draft, err := m.draft()
	if failed(diagnostics, what, err) {
		return summary
	}
	c, err := r.connect(ctx)
	if failed(diagnostics, what, err) {
		return summary
	}
	how := options(ctx, m.over)
	how.Detach = !m.waits()
	op, err := c.StartOrJoin(ctx, draft, how)
	if op != nil {
		summary = op.Summary()
		passOn(diagnostics, summary)
	}
	if err == nil && summary.Error != nil {
		err = summary.Error
	}
	failed(diagnostics, what, err)
	return summary
}

func (m refreshModel) waits() bool {
	return m.Wait.IsNull() || m.Wait.IsUnknown() || m.Wait.ValueBool()
}

func (r refreshResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m refreshModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	if !failed(&resp.Diagnostics, "Could not read the rollout of "+m.subject(), r.read(ctx, &m, &resp.Diagnostics)) {
		resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
	}
}

func (r refreshResource) read(ctx context.Context, m *refreshModel, diagnostics *diag.Diagnostics) error {
	c, err := r.connect(ctx)
	if err != nil {
		return err
	}
	if m.Status.ValueString() == string(operation.StatusRunning) {
		op, err := c.Store.Operation(ctx, fleet.OperationID(m.Operation.ValueString()))
		switch {
		case err != nil:
			return err
		case op != nil:
			if m.take(op.Summary()); op.Head().Error != nil {
				diagnostics.AddWarning(fmt.Sprintf("The rollout of %s did not succeed (%s)", m.subject(), op.Head().Error.Code), words(op.Head().Error.Advice()))
			}
			if op.Head().Status != operation.StatusSucceeded {
				return nil
			}
		}
	} else if m.Status.ValueString() != string(operation.StatusSucceeded) {
		return nil
	}
	drifted, err := hasDrifted(ctx, c, *m)
	m.UpToDate = types.BoolValue(!drifted)
	return err
}

// hasDrifted reports whether more Macs differ from the target than the last rollout left so.
func hasDrifted(ctx context.Context, c *client.Client, m refreshModel) (bool, error) {
	if m.NoSkipMatching, m.Alarms = types.BoolNull(), types.SetNull(types.StringType); m.aimless() {
		return false, nil
	}
	draft, err := m.draft()
	if err != nil {
		return false, err
	}
	plan, err := c.Plan(ctx, draft, options(ctx, m.over))
	left := numberOr(m.Outdated, 0)
	if problem, refused := fleet.AsError(err); refused {
		// Only Macs that are to be changed can be refused. Another operation has them in hand if they are busy.
		return problem.Code != fleet.Busy && left == 0, nil
	}
	return plan.Refresh != nil && plan.Refresh.Total > left || plan.Rollout != nil && plan.Rollout.Total > left, err
}

func (refreshResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
