package provider

import (
	"context"
	"math"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
)

// A check is a validator that uses one of the product's own.
type check func(value string) error

func (check) Description(context.Context) string         { return "is well formed" }
func (check) MarkdownDescription(context.Context) string { return "is well formed" }

func (c check) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if err := c(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid value for "+req.Path.String(), words(client.Explain(err).Advice()))
	}
}

var (
	isDuration check = func(value string) error {
		if _, err := fleet.ParseDuration(value); err != nil {
			return fleet.Errorf(fleet.InvalidInput, "%q is not a duration such as 90s, 45m, 1h30m or 2d.", value)
		}
		return nil
	}
	isHost     check = func(id string) error { return fleet.HostID(id).Validate() }
	isTemplate check = func(id string) error { return fleet.ValidateID(id, "lt-", "a launch template") }
	isSubnet   check = func(id string) error { return fleet.ValidateID(id, "subnet-", "a subnet") }
)

// text is an argument that may be left out, but not be empty: that is a variable which was not set.
func text(description string, checks ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, Description: description, Validators: append(checks, stringvalidator.LengthAtLeast(1))}
}

func number(description string) schema.Int64Attribute {
	return schema.Int64Attribute{Optional: true, Description: description, Validators: []validator.Int64{int64validator.Between(0, math.MaxInt32)}}
}

func flag(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Optional: true, Description: description}
}

func result(description string) schema.StringAttribute {
	return schema.StringAttribute{Computed: true, Description: description}
}

func durationOr(value types.String, otherwise fleet.Duration) fleet.Duration {
	if parsed, err := fleet.ParseDuration(value.ValueString()); err == nil {
		return parsed
	}
	return otherwise
}

func numberOr(value types.Int64, otherwise int) int {
	if value.IsNull() || value.IsUnknown() {
		return otherwise
	}
	return int(value.ValueInt64())
}

// orNull is for a result that AWS may not have.
func orNull[Text ~string](value Text) types.String {
	if value == "" {
		return types.StringNull()
	}
	return types.StringValue(string(value))
}

// stringsIn gives the elements that are known.
func stringsIn(set types.Set) (known []string) {
	for _, element := range set.Elements() {
		if value, _ := element.(types.String); value.ValueString() != "" {
			known = append(known, value.ValueString())
		}
	}
	slices.Sort(known)
	return known
}

// tagsIn gives the tags that are known. One whose value is null is left out, as the AWS provider does.
func tagsIn(tags types.Map) fleet.Tags {
	known := fleet.Tags{}
	for key, element := range tags.Elements() {
		if value, _ := element.(types.String); !value.IsNull() && !value.IsUnknown() {
			known[key] = value.ValueString()
		}
	}
	return known
}

func mapOf(tags fleet.Tags) types.Map {
	elements := map[string]attr.Value{}
	for key, value := range tags {
		elements[key] = types.StringValue(value)
	}
	return types.MapValueMust(types.StringType, elements)
}

// known reports whether a plan has all of some values, and all of their elements.
func known(ctx context.Context, values ...attr.Value) bool {
	return !slices.ContainsFunc(values, func(value attr.Value) bool {
		raw, err := value.ToTerraformValue(ctx)
		return err != nil || !raw.IsFullyKnown()
	})
}
