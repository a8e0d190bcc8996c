package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
)

// RestoreIntent says what a planned restore will give back.
func (s Screen) RestoreIntent(r *asg.Refresh) {
	overrides := r.Overrides
	s.Say(Strong, "Restore the group %q", r.Request.Group)
	var rows facts
	if set, owner := overrides.Set, overrides.Owner; set != owner {
		rows.add("Size", Plain, fmt.Sprintf("min, desired and max go from %d, %d and %d to %d, %d and %d, as hosts are ready", set.Min, set.Desired, set.Max, owner.Min, owner.Desired, owner.Max))
	}
	if surplus := overrides.Set.Desired - overrides.Owner.Desired; surplus > 0 {
		loss := "up to " + fleet.Count(surplus, "member") + ", drained and terminated"
		if slices.Contains(overrides.Suspended, "AZRebalance") {
			loss += ", and any that must be replaced to even out the zones"
		}
		rows.add("Loses", Caution, loss)
	}
	if overrides.Pin != (fleet.TemplateRef{}) {
		rows.add("Template", Plain, fmt.Sprintf("it goes on launching %s, and is no longer held to version %s", r.Target.Image, overrides.Pin.Version))
	}
	rows.add("Resumes", Plain, fleet.List(overrides.Suspended))
	rows.add("Unprotects", Caution, fleet.List(slices.Sorted(maps.Keys(overrides.Protected))))
	rows.add("Back in service", Plain, fleet.List(slices.Sorted(maps.Keys(r.Tasks))))
	if overrides.ResourceGroup != (fleet.HostManagement{}) {
		rows.add("Hosts", Plain, "its host resource group allocates or releases hosts by itself again")
	}
	if r.Supply.Wanted > 0 {
		rows.add("Spends", Caution, fleet.Count(r.Supply.Wanted, "new host")+", each billed for at least 24 hours")
	}
	s.Table("  ", nil, rows)
	for _, note := range r.Notes {
		s.Say(Caution, "%s", note)
	}
	if r.Supersedes != "" {
		s.Say(Caution, "If operation %s is still running somewhere, it will stop. It is better to cancel it there.", r.Supersedes)
	}
}
