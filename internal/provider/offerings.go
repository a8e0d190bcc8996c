package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
)

// offeringsSource is macwarden_offerings.
type offeringsSource struct{ *session }

type offeringsModel struct {
	Types      []string     `tfsdk:"instance_types"`
	Zones      []string     `tfsdk:"zones"`
	VPC        types.String `tfsdk:"vpc_id"`
	SubnetTags fleet.Tags   `tfsdk:"subnet_tags"`
	MaxSubnets types.Int64  `tfsdk:"max_subnets"`

	Offerings []offeringModel `tfsdk:"offerings"`
	Subnets   []string        `tfsdk:"subnet_ids"`
}

type offeringModel struct {
	Type    string   `tfsdk:"instance_type"`
	Zone    string   `tfsdk:"zone"`
	ZoneID  string   `tfsdk:"zone_id"`
	Subnets []string `tfsdk:"subnet_ids"`
}

func (offeringsSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "macwarden_offerings"
}

func (offeringsSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	vpc := path.MatchRoot("vpc_id")
	resp.Schema = schema.Schema{
		Description: "Lists the zones that offer some instance types, and the subnets that can take them.",
		Attributes: map[string]schema.Attribute{
			"instance_types": schema.ListAttribute{
				ElementType: types.StringType, Required: true, Description: "The types. One that no zone offers is an error.",
				Validators: []validator.List{listvalidator.SizeAtLeast(1), listvalidator.NoNullValues(), listvalidator.ValueStringsAre(check(fleet.ValidateType))},
			},
			"zones":       schema.ListAttribute{ElementType: types.StringType, Optional: true, Description: "Only these zones, by name or id.", Validators: []validator.List{listvalidator.NoNullValues()}},
			"vpc_id":      schema.StringAttribute{Optional: true, Description: "The VPC whose subnets are listed.", Validators: []validator.String{check(fleet.ValidateVPC)}},
			"subnet_tags": schema.MapAttribute{ElementType: types.StringType, Optional: true, Description: "Only subnets with all of these tags.", Validators: []validator.Map{mapvalidator.AlsoRequires(vpc), mapvalidator.NoNullValues()}},
			"max_subnets": schema.Int64Attribute{Optional: true, Description: "At most this many subnets, each in another zone.", Validators: []validator.Int64{int64validator.AlsoRequires(vpc), int64validator.AtLeast(1)}},

			"subnet_ids": schema.ListAttribute{ElementType: types.StringType, Computed: true, Description: "The subnets that can take every one of the types."},
			"offerings": schema.ListNestedAttribute{
				Computed: true, Description: "Each pair of a type and a zone that offers it.",
				NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
					"instance_type": found("The type."),
					"zone":          found("The zone's name in this account."),
					"zone_id":       found("The zone's id, which is the same in every account."),
					"subnet_ids":    schema.ListAttribute{ElementType: types.StringType, Computed: true, Description: "The subnets in that zone."},
				}},
			},
		},
	}
}

func (s offeringsSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	const what = "Could not list the offerings"
	var m offeringsModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &m)...); resp.Diagnostics.HasError() {
		return
	}
	c, err := s.connect(ctx)
	if failed(&resp.Diagnostics, what, err) {
		return
	}
	offerings, forAll, err := c.Offerings(ctx, client.OfferingsQuery{Types: m.Types, Zones: m.Zones, VPC: m.VPC.ValueString(), SubnetTags: m.SubnetTags, MaxSubnets: numberOr(m.MaxSubnets, 0)})
	if failed(&resp.Diagnostics, what, err) {
		return
	}
	m.Offerings, m.Subnets = []offeringModel{}, append([]string{}, forAll...)
	for _, o := range offerings {
		m.Offerings = append(m.Offerings, offeringModel{o.Type, o.Zone, o.ZoneID, append([]string{}, o.Subnets...)})
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, m)...)
}
