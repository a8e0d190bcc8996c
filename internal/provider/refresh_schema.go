package provider

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
)

type refreshModel struct {
	changeModel
	Group           types.String `tfsdk:"group_name"`
	InstanceTags    types.Map    `tfsdk:"instance_tags"`
	TemplateID      types.String `tfsdk:"launch_template_id"`
	Version         types.String `tfsdk:"launch_template_version"`
	Triggers        types.Map    `tfsdk:"triggers"`
	Wait            types.Bool   `tfsdk:"wait"`
	MinHealthy      types.Int64  `tfsdk:"min_healthy"`
	MaxHealthy      types.Int64  `tfsdk:"max_healthy"`
	Protected       types.String `tfsdk:"protected"`
	Standby         types.String `tfsdk:"standby"`
	Canary          types.Int64  `tfsdk:"canary"`
	Checkpoints     types.List   `tfsdk:"checkpoints"`
	CheckpointDelay types.String `tfsdk:"checkpoint_delay"`
	Hold            types.Bool   `tfsdk:"hold"`
	Tolerate        types.Int64  `tfsdk:"tolerate"`
	BakeTime        types.String `tfsdk:"bake_time"`
	Warmup          types.String `tfsdk:"warmup"`
	Alarms          types.Set    `tfsdk:"alarms"`
	UseSpares       types.Bool   `tfsdk:"use_spares"`
	NoRollback      types.Bool   `tfsdk:"no_rollback"`
	NoSkipMatching  types.Bool   `tfsdk:"no_skip_matching"`
	ReleaseOldHosts types.Bool   `tfsdk:"release_old_hosts"`

	Operation types.String `tfsdk:"operation_id"`
	Status    types.String `tfsdk:"status"`
	Outdated  types.Int64  `tfsdk:"outdated"`
}

func (refreshResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	var groupOnly []path.Expression
	for _, name := range []string{"launch_template_id", "launch_template_version", "max_healthy", "protected", "standby", "release_old_hosts"} {
		groupOnly = append(groupOnly, path.MatchRoot(name))
	}
	resp.Schema = schema.Schema{
		Description: "Rolls an Auto Scaling group to a version of its launch template, as `macwarden refresh` does. Destroying it changes nothing in AWS.",
		Attributes: withChange(map[string]schema.Attribute{
			"group_name": text("The Auto Scaling group. Give this or `instance_tags`.", check(asg.ValidateGroupName), stringvalidator.ExactlyOneOf(path.MatchRoot("instance_tags"))),
			"instance_tags": schema.MapAttribute{
				ElementType: types.StringType, Optional: true, Validators: []validator.Map{mapvalidator.ConflictsWith(groupOnly...), mapvalidator.NoNullValues()},
				Description: "In place of a group, the standalone Macs that have all of these tags. They should not be `macwarden_instance` resources, which would change back.",
			},
			"launch_template_id":      text("The launch template. The default is the group's.", isTemplate),
			"launch_template_version": text("A number, `$Latest` or `$Default`. The default is the group's.", check(fleet.ValidateVersion)),
			"image_id":                text("An image in place of the template's. For a group, that adds a version to the template, so change the template instead if Terraform owns it.", check(fleet.ValidateImage)),
			"instance_type":           text("An instance type in place of the template's. It adds a version too.", check(fleet.ValidateType)),
			"triggers":                schema.MapAttribute{ElementType: types.StringType, Optional: true, Description: "Any values whose change is to start a rollout. With `no_skip_matching`, that resets every Mac."},
			"wait":                    flag("Whether the apply waits for the rollout to end. The default is true; false needs the stack."),
			"strategy":                text("`auto` (the default), `swap`, `surge` or `replace`. With `instance_tags`, `move` takes the place of `surge`."),
			"max_new_hosts":           number("How many hosts one rollout may buy, each billed for at least 24 hours. The default is 0."),
			"min_healthy":             number("The percentage of the desired size that stays in service. The default is 90."),
			"max_healthy":             number("The percentage of the desired size that the group may grow to. The default is 200."),
			"protected":               text("What to do about members that are protected from scale-in: `wait` (the default), `ignore` or `refresh`."),
			"standby":                 text("What to do about members in Standby: `wait` (the default), `ignore` or `terminate`."),
			"canary":                  number("How many Macs to change first. Until they have passed, the group launches the old image."),
			"checkpoints": schema.ListAttribute{
				ElementType: types.Int64Type, Optional: true, Validators: []validator.List{listvalidator.NoNullValues()},
				Description: "Percentages to pause at, such as `[20, 50, 100]`. A last one below 100 ends the rollout there.",
			},
			"checkpoint_delay": text("The pause at each checkpoint. The default is `1h`.", isDuration),
			"hold":             flag("Waits for `macwarden ops approve` after the canary and at each checkpoint."),
			"tolerate":         number("How many Macs whose drain fails may be left as they are."),
			"bake_time":        text("How long to watch the alarms after the canary, and at the end.", isDuration),
			"warmup":           text("How long a healthy Mac needs before it counts as in service.", isDuration),
			"alarms": schema.SetAttribute{
				ElementType: types.StringType, Optional: true, Validators: []validator.Set{setvalidator.NoNullValues(), setvalidator.ValueStringsAre(stringvalidator.LengthAtLeast(1))},
				Description: "CloudWatch alarms that fail the rollout if they fire.",
			},
			"use_spares":        flag("Swaps more at a time by first launching on idle hosts."),
			"no_rollback":       flag("After a failure, leaves what has been changed."),
			"no_skip_matching":  flag("Also changes the Macs that are up to date, when the target or `triggers` change."),
			"release_old_hosts": flag("Afterwards releases the hosts that a new type or new hosts have left empty."),

			"operation_id": result("The last rollout, for `macwarden ops show`."),
			"status":       result("Its status: `running`, `succeeded`, `failed` or `cancelled`."),
			"outdated":     schema.Int64Attribute{Computed: true, Description: "How many Macs it left as they were, for `checkpoints` or `tolerate`."},
			"up_to_date":   schema.BoolAttribute{Computed: true, Description: "Turns false, and so causes an update, when the rollout has failed, or more Macs than `outdated` differ from the target."},
		}),
	}
}

// draft takes what is not yet known as left out.
func (m refreshModel) draft() (operation.Operation, error) {
	r := asg.DefaultRequest(m.Group.ValueString())
	r.Change, r.TemplateID, r.TemplateVersion = m.change(), m.TemplateID.ValueString(), m.Version.ValueString()
	r.MinHealthy, r.MaxHealthy, r.Canary, r.Tolerate = numberOr(m.MinHealthy, r.MinHealthy), numberOr(m.MaxHealthy, r.MaxHealthy), numberOr(m.Canary, 0), numberOr(m.Tolerate, 0)
	r.Protected, r.Standby, r.Alarms = cmp.Or(m.Protected.ValueString(), r.Protected), cmp.Or(m.Standby.ValueString(), r.Standby), stringsIn(m.Alarms)
	r.CheckpointDelay, r.BakeTime, r.Warmup = durationOr(m.CheckpointDelay, r.CheckpointDelay), durationOr(m.BakeTime, 0), durationOr(m.Warmup, 0)
	r.Hold, r.UseSpares, r.NoRollback = m.Hold.ValueBool(), m.UseSpares.ValueBool(), m.NoRollback.ValueBool()
	r.NoSkipMatching, r.ReleaseOldHosts = m.NoSkipMatching.ValueBool(), m.ReleaseOldHosts.ValueBool()
	for _, element := range m.Checkpoints.Elements() {
		percent, _ := element.(types.Int64)
		r.Checkpoints = append(r.Checkpoints, numberOr(percent, 0))
	}
	if m.InstanceTags.IsNull() {
		return asg.New(r, m.timing())
	}
	return standalone.New(standalone.Request{Tags: tagsIn(m.InstanceTags), Policy: r.Policy}, m.timing())
}

// after is the model to roll out, given the state. A mere change of a limit resets no Mac that is up to date.
func (m refreshModel) after(prior refreshModel) refreshModel {
	sameTarget := m.Group.Equal(prior.Group) && m.InstanceTags.Equal(prior.InstanceTags) && m.TemplateID.Equal(prior.TemplateID) && m.Version.Equal(prior.Version) &&
		m.Image.Equal(prior.Image) && m.Type.Equal(prior.Type) && m.Triggers.Equal(prior.Triggers)
	if sameTarget && prior.Status.ValueString() == string(operation.StatusSucceeded) {
		m.NoSkipMatching = types.BoolNull()
	}
	return m
}

// aimless reports whether there is nothing to compare the Macs with: standalone ones have no template.
func (m refreshModel) aimless() bool {
	return !m.InstanceTags.IsNull() && m.Image.IsNull() && m.Type.IsNull() && !m.NoSkipMatching.ValueBool()
}

func (m refreshModel) subject() string {
	if !m.InstanceTags.IsNull() {
		return "the Macs tagged " + standalone.Request{Tags: tagsIn(m.InstanceTags)}.Selector()
	}
	if m.Group.IsUnknown() {
		return "a new group"
	}
	return "the group " + m.Group.String()
}

func (m *refreshModel) take(summary operation.Summary) {
	m.Operation, m.Status, m.Outdated = orNull(summary.ID), orNull(summary.Status), types.Int64Value(0)
	if r := summary.Refresh; r != nil && summary.Status == operation.StatusSucceeded {
		m.Outdated = types.Int64Value(int64(r.Remaining + len(r.Skipped)))
	}
	m.UpToDate = types.BoolValue(summary.Error == nil)
}
