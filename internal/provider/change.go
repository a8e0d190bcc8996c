package provider

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/macwarden/macwarden/internal/fleet"
)

// A changeModel has the arguments that both resources share.
type changeModel struct {
	Image        types.String `tfsdk:"image_id"`
	Type         types.String `tfsdk:"instance_type"`
	Strategy     types.String `tfsdk:"strategy"`
	MaxNewHosts  types.Int64  `tfsdk:"max_new_hosts"`
	InitRate     types.Int64  `tfsdk:"init_rate"`
	Timeout      types.String `tfsdk:"timeout"`
	Settle       types.String `tfsdk:"settle"`
	Poll         types.String `tfsdk:"poll"`
	BootTimeout  types.String `tfsdk:"boot_timeout"`
	DrainTimeout types.String `tfsdk:"drain_timeout"`
	CapacityWait types.String `tfsdk:"wait_for_capacity"`
	UpToDate     types.Bool   `tfsdk:"up_to_date"`
}

const (
	aboutSettle = "How long a host has to stay ready after its scrub. The default is `3m`."
	aboutPoll   = "The time between looks at AWS. The default is `15s`, or `30s` on the stack."
)

// withChange adds the shared arguments that mean the same in both.
func withChange(attributes map[string]schema.Attribute) map[string]schema.Attribute {
	maps.Copy(attributes, map[string]schema.Attribute{
		"init_rate":         number("Loads each new root volume at this many MiB/s, from 100 to 300, so that first builds are not slow. AWS bills for that."),
		"timeout":           text("The longest time for each wait, and not for the whole. The default is `6h`.", isDuration),
		"settle":            text(aboutSettle, isDuration),
		"poll":              text(aboutPoll, isDuration),
		"boot_timeout":      text("The longest time for a Mac to come into service. The default is `40m`.", isDuration),
		"drain_timeout":     text("The longest time for a drain. The default is `4h`.", isDuration),
		"wait_for_capacity": text("How long to go on asking for a host that `max_new_hosts` allows, while AWS is sold out. The default is `0s`.", isDuration),
	})
	return attributes
}

func (m changeModel) change() fleet.Change {
	return fleet.Change{
		Image: m.Image.ValueString(), Type: m.Type.ValueString(), Strategy: fleet.Strategy(m.Strategy.ValueString()),
		MaxNewHosts: numberOr(m.MaxNewHosts, 0), InitRate: fleet.InitRate(numberOr(m.InitRate, 0)),
	}
}

// over puts the arguments that were given over an engine's timing.
func (m changeModel) over(t *fleet.Timing) {
	t.Timeout, t.Settle, t.Poll = durationOr(m.Timeout, t.Timeout), durationOr(m.Settle, t.Settle), durationOr(m.Poll, t.Poll)
	t.BootTimeout, t.DrainTimeout = durationOr(m.BootTimeout, t.BootTimeout), durationOr(m.DrainTimeout, t.DrainTimeout)
	t.WaitForCapacity = durationOr(m.CapacityWait, t.WaitForCapacity)
}

func (m changeModel) timing() fleet.Timing {
	timing := fleet.LocalTiming
	m.over(&timing)
	return timing
}
