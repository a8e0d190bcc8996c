// Package provider is the Terraform provider: a front end over client, as cli is.
package provider

import (
	"cmp"
	"context"
	"os"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/version"
)

// OnThisMachine is the provider as Terraform runs it. It has no terminal to ask for an MFA code on.
func OnThisMachine() provider.Provider { return New(client.ThisMachine(nil), os.Getenv) }

// New makes a provider for an environment.
func New(env client.Environment, getenv func(string) string) provider.Provider {
	return &macwarden{&session{env: env, getenv: getenv}}
}

// macwarden is the provider. Its resources share one session.
type macwarden struct{ *session }

type providerModel struct {
	Region      types.String `tfsdk:"region"`
	Profile     types.String `tfsdk:"profile"`
	Engine      types.String `tfsdk:"engine"`
	Table       types.String `tfsdk:"table"`
	AssumeRole  []roleModel  `tfsdk:"assume_role"`
	DefaultTags *struct {
		Tags fleet.Tags `tfsdk:"tags"`
	} `tfsdk:"default_tags"`
}

func (macwarden) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "macwarden", version.String()
}

func (macwarden) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		Description: "Keeps EC2 Macs running and rolls their groups, waiting out the scrubs of their hosts. It finds credentials as the AWS SDK does, and honours `AWS_ENDPOINT_URL`.",
		Attributes: map[string]schema.Attribute{
			"region":  schema.StringAttribute{Optional: true, Description: "The AWS Region. The default is the environment's or the profile's."},
			"profile": schema.StringAttribute{Optional: true, Description: "A profile from the shared AWS configuration. One that asks for an MFA code cannot be used."},
			"engine": schema.StringAttribute{
				Optional: true, Validators: []validator.String{stringvalidator.OneOf(string(client.Auto), string(client.Local), string(client.AWS))},
				Description: "Where operations run: `aws` on the deployed stack, `local` in the provider's own process, or `auto` (the default) on the stack if there is one.",
			},
			"table": schema.StringAttribute{
				Optional: true, Validators: []validator.String{stringvalidator.LengthAtLeast(1)},
				Description: "Runs operations in the provider's process, and keeps their records in this DynamoDB table in place of the state folder. `stack` names the stack's table.",
			},
		},
		Blocks: map[string]schema.Block{
			"assume_role": roleBlock(),
			"default_tags": schema.SingleNestedBlock{
				Description: "Tags for every `macwarden_instance`, and for the hosts that are bought for one.",
				Attributes:  map[string]schema.Attribute{"tags": schema.MapAttribute{ElementType: types.StringType, Optional: true, Description: "A resource's own `tags` take precedence."}},
			},
		},
	}
}

func (p macwarden) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	if p.unresolved = !req.Config.Raw.IsFullyKnown(); p.unresolved {
		return
	}
	var m providerModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	env := &p.env
	env.Region, env.Profile, env.Engine = m.Region.ValueString(), m.Profile.ValueString(), cmp.Or(client.Engine(m.Engine.ValueString()), client.Auto)
	switch env.Table = m.Table.ValueString(); {
	case env.Table == "":
		env.Table = p.getenv("MACWARDEN_TABLE")
	case env.Engine == client.AWS:
		resp.Diagnostics.AddError("table does not go with engine = \"aws\"", "The stack keeps its records in its own table. Leave out one of the two.")
	default:
		env.Engine = client.Local
	}
	if m.DefaultTags != nil {
		p.defaultTags = m.DefaultTags.Tags
	}
	env.AWS = assuming(env.AWS, m.AssumeRole)
}

func (p macwarden) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return instanceResource(p) },
		func() resource.Resource { return refreshResource(p) },
	}
}

func (p macwarden) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		func() datasource.DataSource { return hostSource(p) },
		func() datasource.DataSource { return offeringsSource(p) },
	}
}
