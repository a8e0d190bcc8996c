package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
)

// instanceResource is macwarden_instance.
type instanceResource struct{ *session }

func (instanceResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "macwarden_instance"
}

func (r instanceResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var m instanceModel
	if resp.Diagnostics.Append(req.Plan.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	// The second would take the first for what an interrupted apply had left.
	if _, twice := r.created.LoadOrStore(m.Name.ValueString(), true); twice {
		resp.Diagnostics.AddError("Two Macs are named "+m.Name.String(), "Each macwarden_instance needs a name of its own. With count or for_each, put the index or the key in it.")
		return
	}
	done, err := r.apply(ctx, m.wanted(instanceModel{}), m, &resp.Diagnostics)
	// Terraform would destroy a Mac that is saved with an error. One that the next apply can finish is left out of the state.
	saved := done.Instance.ID != "" && done.Operation == nil && ctx.Err() == nil && !done.Instance.Tags.Has(fleet.TagUnsaved)
	switch {
	case err == nil:
	case saved:
		err = client.Explain(err).Then("Terraform will replace it, which takes a scrub. If another image is all that it needs, untaint it first, and the next apply swaps that in.")
	case done.Exists() || ctx.Err() != nil:
		err = client.Explain(err).Then("The Mac is not yet in Terraform's state. Apply again to finish it; that launches no second one.")
	}
	if !failed(&resp.Diagnostics, "Could not create "+m.subject(), err) || saved {
		save(ctx, &resp.State, m, done.Mac, err == nil, &resp.Diagnostics)
	}
}

func (r instanceResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var m, prior instanceModel
	if resp.Diagnostics.Append(slices.Concat(req.Plan.Get(ctx, &m), req.State.Get(ctx, &prior))...); resp.Diagnostics.HasError() {
		return
	}
	want := m.wanted(prior)
	want.KeepID = !m.Instance.IsUnknown()
	done, err := r.apply(ctx, want, m, &resp.Diagnostics)
	if failed(&resp.Diagnostics, "Could not change "+m.subject(), err) {
		// With the old arguments in the state, the next plan shows the change again.
		m = prior
	}
	if done.Last != "" {
		save(ctx, &resp.State, m, done.Mac, err == nil, &resp.Diagnostics)
	}
}

// apply also claims a Mac that it has launched, unless there is more to finish.
func (r instanceResource) apply(ctx context.Context, want client.Wanted, m instanceModel, diagnostics *diag.Diagnostics) (client.Applied, error) {
	c, err := r.connect(ctx)
	if err != nil {
		return client.Applied{}, err
	}
	done, err := c.ApplyMac(ctx, want, options(ctx, m.over))
	passOn(diagnostics, done.Operations...)
	if tags := done.Instance.Tags; tags.Has(fleet.TagUnsaved) && done.Operation == nil && (err == nil || len(done.Operations) > 0) && ctx.Err() == nil {
		if failure := c.ClaimMac(ctx, done.Instance.ID); failure != nil {
			return done, cmp.Or(err, failure)
		}
		delete(tags, fleet.TagUnsaved)
	}
	return done, err
}

func save(ctx context.Context, state *tfsdk.State, m instanceModel, mac client.Mac, upToDate bool, diagnostics *diag.Diagnostics) {
	m.take(mac)
	m.UpToDate = types.BoolValue(upToDate)
	diagnostics.Append(state.Set(ctx, m)...)
}

func (r instanceResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var m instanceModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	mac, upToDate, err := r.read(ctx, m)
	switch {
	case failed(&resp.Diagnostics, "Could not read "+m.subject(), err):
		return
	case !mac.Exists():
		resp.State.RemoveResource(ctx)
		return
	case m.Name.IsNull():
		m.Name = orNull(mac.Instance.Tags[fleet.TagName])
	}
	save(ctx, &resp.State, m, mac, upToDate, &resp.Diagnostics)
}

func (r instanceResource) read(ctx context.Context, m instanceModel) (mac client.Mac, upToDate bool, err error) {
	c, err := r.connect(ctx)
	if err == nil {
		mac, err = c.FindMac(ctx, m.Name.ValueString(), m.last())
	}
	// One that was just imported has no template yet.
	if err == nil && mac.Exists() && !m.TemplateID.IsNull() {
		upToDate, err = c.MacIsAsWanted(ctx, mac, m.wanted(m), options(ctx, m.over))
	}
	return mac, upToDate, err
}

func (r instanceResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var m instanceModel
	if resp.Diagnostics.Append(req.State.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	var done client.Applied
	c, err := r.connect(ctx)
	if err == nil {
		done, err = c.TerminateMac(ctx, m.Name.ValueString(), m.last(), options(ctx, m.over))
	}
	passOn(&resp.Diagnostics, done.Operations...)
	if op := done.Operation; !failed(&resp.Diagnostics, "Could not destroy "+m.subject(), err) && op != nil && op.Job() != nil {
		resp.Diagnostics.AddWarning("An unfinished change of "+m.subject()+" has left things behind", fmt.Sprintf("%s Delete what you do not need. Operation %s lists it.", op.Job().Standing(), op.ID))
	}
}
