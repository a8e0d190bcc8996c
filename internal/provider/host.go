package provider

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/wait"
)

// hostSource is macwarden_host.
type hostSource struct{ *session }

type hostModel struct {
	ID      string       `tfsdk:"host_id"`
	Wait    types.Bool   `tfsdk:"wait"`
	Timeout types.String `tfsdk:"timeout"`
	Settle  types.String `tfsdk:"settle"`
	Poll    types.String `tfsdk:"poll"`

	State        types.String `tfsdk:"state"`
	Readiness    types.String `tfsdk:"readiness"`
	Type         types.String `tfsdk:"instance_type"`
	Zone         types.String `tfsdk:"availability_zone"`
	Instances    []string     `tfsdk:"instance_ids"`
	ReleasableAt types.String `tfsdk:"releasable_at"`
}

func (hostSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "macwarden_host"
}

func (hostSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	duration := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, Description: description, Validators: []validator.String{isDuration}}
	}
	resp.Schema = schema.Schema{
		Description: "Reads whether a Dedicated Host can take a Mac, and can wait until it does.",
		Attributes: map[string]schema.Attribute{
			"host_id": schema.StringAttribute{Required: true, Description: "The host.", Validators: []validator.String{isHost}},
			"wait":    schema.BoolAttribute{Optional: true, Description: "Waits until the host is ready, and has stayed so for `settle`. It does not wait while an instance is running there, so later plans are not held up."},
			"timeout": duration("The longest time to wait. The default is `6h`."),
			"settle":  duration(aboutSettle),
			"poll":    duration(aboutPoll),

			"state":             found("EC2's state, which is `pending` during a scrub."),
			"readiness":         found("`ready`, `occupied`, `scrubbing`, `settling`, `unavailable`, `failed` or `released`."),
			"instance_type":     found("The type that it takes."),
			"availability_zone": found("Its zone."),
			"instance_ids":      schema.ListAttribute{ElementType: types.StringType, Computed: true, Description: "The instances on it."},
			"releasable_at":     found("The first moment at which AWS lets it go, in RFC 3339."),
		},
	}
}

func found(description string) schema.Attribute {
	return schema.StringAttribute{Computed: true, Description: description}
}

func (s hostSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var m hostModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	host, err := s.read(ctx, m)
	if failed(&resp.Diagnostics, "Could not read the host "+m.ID, err) {
		return
	}
	m.State, m.Readiness, m.Type, m.Zone = orNull(host.State), orNull(host.Readiness), orNull(host.Type), orNull(host.Zone)
	m.Instances, m.ReleasableAt = append([]string{}, fleet.Strings(host.Instances)...), orNull(host.ReleasableAt.UTC().Format(time.RFC3339))
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}

func (s hostSource) read(ctx context.Context, m hostModel) (fleet.HostStatus, error) {
	c, err := s.connect(ctx)
	if err != nil {
		return fleet.HostStatus{}, err
	}
	id, timing := fleet.HostID(m.ID), changeModel{Timeout: m.Timeout, Settle: m.Settle, Poll: m.Poll}
	hosts, err := c.Watcher.View(ctx, timing.timing().Settle.D())
	host, listed := hosts.Find(id)
	switch {
	case err != nil:
		return fleet.HostStatus{}, err
	case !m.Wait.ValueBool() && !listed:
		return fleet.HostStatus{}, fleet.NotInRegion("host "+m.ID, c.Cloud.Region)
	case !m.Wait.ValueBool():
		return host.Status(), nil
	}
	if inUse, err := c.InUse(ctx, []fleet.HostID{id}); err != nil || inUse != nil {
		return host.Status(), err
	}
	draft, err := wait.New(wait.Request{HostList: fleet.HostList{HostID: id}}, timing.timing())
	if err != nil {
		return fleet.HostStatus{}, err
	}
	op, err := c.Start(ctx, draft, options(ctx, timing.over))
	switch {
	case err != nil:
		return fleet.HostStatus{}, err
	case op.Head().Error != nil:
		return fleet.HostStatus{}, op.Head().Error
	}
	return op.Summary().Hosts[0], nil
}
