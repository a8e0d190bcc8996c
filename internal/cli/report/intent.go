package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
)

// Intent says what a planned job will do.
func (s Screen) Intent(op *operation.Header, job *job.Job, forecast fleet.Forecast, cost fleet.InitCost) {
	old, want := job.Old, job.Want
	title := strings.ToUpper(string(op.Kind[:1])) + string(op.Kind[1:]) + " " + string(old.ID)
	if job.Reverts != "" {
		title = "Undo operation " + string(job.Reverts) + " on " + string(old.ID)
	}
	if name := old.Tags["Name"]; name != "" {
		title += fmt.Sprintf(" %q", name)
	}
	s.Say(Strong, "%s, a %s in %s", title, old.Type, old.Placement.Zone)
	var rows facts
	add := rows.add
	if want.Image != old.Image {
		add("Image", Plain, fmt.Sprintf("%s -> %s", old.Image, want.Image))
	}
	if want.Type != old.Type {
		add("Type", Plain, old.Type+" -> "+want.Type)
	}
	if job.Strategy != "" {
		add("Strategy", Plain, fmt.Sprintf("%s, because %s", job.Strategy, job.Because))
	}
	if job.MayReplace {
		fallback := "it is terminated and replaced instead"
		if job.InstanceStore && job.Strategy == fleet.Swap {
			fallback += ", which erases its instance store"
		}
		add("If refused", Plain, fmt.Sprintf("%s (--strategy %s rules that out)", fallback, job.Strategy))
	}
	switch {
	case job.Park:
		add("Downtime", Caution, "until it is started again; its disks are kept, and its host is released")
	case job.Strategy == fleet.Surge || !old.State.Up() || job.Strategy == "":
		rows.addTime("Takes", Plain, forecast, op.Timing)
	default:
		rows.addTime("Downtime", Caution, forecast, op.Timing)
	}
	if job.MayBuyHost() {
		add("Spends", Caution, "up to "+fleet.Count(job.Search.Purchase.Consent, "new host")+", billed for at least 24 hours")
	}
	add("Spends", Caution, initCost(cost))
	add("Loses", Caution, strings.Join(job.Losses(), "; "))
	if job.Strategy != "" && job.DescribeRollback() == "" && job.Strategy != fleet.Move {
		add("Rollback", Bad, "none: the old root volume cannot be swapped back in, and there is no earlier image to return to")
	}
	add("Rollback", Plain, job.DescribeRollback())
	for _, warning := range job.Warnings {
		add("Note", Caution, warning)
	}
	s.Table("  ", nil, rows)
}

// RefreshIntent says what a planned refresh will do.
func (s Screen) RefreshIntent(r *asg.Refresh, timing fleet.Timing, forecast fleet.Forecast, cost fleet.InitCost) {
	request, desired := r.Request, r.Overrides.Owner.Desired
	s.Say(Strong, "%s %d of %s in the group %q", verbOf(r.Reverts), r.Total, fleet.Count(desired, "instance"), request.Group)
	var rows facts
	rows.add("Target", Plain, fmt.Sprintf("%s as %s, from version %d of %s", r.Target.Image, r.Target.Type, r.Target.Source.Number, r.Target.Source.Template))
	if r.Target.Version == 0 && !r.Target.Follows {
		rows.add("Template", Caution, "gets a new version; if Terraform or CloudFormation owns it, make the same change there")
	}
	if r.Total > 0 {
		rows.add("Strategy", Plain, fmt.Sprintf("%s, because %s", r.Strategy, r.Because))
		rows.add("Floor", Caution, fmt.Sprintf("%d of %d stay in service", request.Floor(desired), desired))
		rows.add("Gates", Plain, gates(request.Policy))
		rows.addTime("Takes", Plain, forecast, timing)
		lost := "the id and addresses"
		if r.InstanceStore {
			lost = "the id, addresses and instance store"
		}
		rows.add("Loses", Caution, "the root disk of each, and "+lost+" of any that is replaced")
	}
	if planned := r.Supply.Planned(); r.Supply.Later > 0 {
		rows.add("Spends", Caution, fmt.Sprintf("%s as the rollout reaches them, %d at first, each billed for at least 24 hours", fleet.Count(planned, "new host"), r.Supply.Wanted))
	} else if planned > 0 {
		rows.add("Spends", Caution, fleet.Count(planned, "new host")+", each billed for at least 24 hours")
	}
	rows.add("Spends", Caution, initCost(cost))
	rows.add("Leaves", Plain, fleet.List(r.Ignored))
	switch {
	case r.Total == 0:
	case request.NoRollback:
		rows.add("Rollback", Caution, "none: a failure only stops the rollout")
	case r.Back == nil:
		rows.add("Rollback", Bad, "none: the old image can no longer be launched")
	default:
		rows.add("Rollback", Plain, "the group and its template return to "+string(r.Back.Image))
	}
	for _, note := range r.Notes {
		rows.add("Note", Caution, note)
	}
	s.Table("  ", nil, rows)
}

// RolloutIntent says what a planned rollout over standalone Macs will do.
func (s Screen) RolloutIntent(r *standalone.Rollout, timing fleet.Timing, forecast fleet.Forecast, cost fleet.InitCost) {
	request := r.Request
	s.Say(Strong, "%s %d of %s tagged %s", verbOf(r.Reverts), r.Total, fleet.Count(len(r.Macs), "running Mac"), request.Selector())
	var rows facts
	rows.add("Macs", Plain, fleet.List(r.Due()))
	rows.add("Image", Plain, string(r.Image))
	rows.add("Type", Plain, request.Type)
	rows.add("Strategy", Plain, fmt.Sprintf("%s, because %s", r.Strategy, r.Because))
	rows.add("Floor", Caution, fmt.Sprintf("%d of %d stay in service", r.Floor(), len(r.Macs)))
	rows.add("Gates", Plain, gates(request.Policy))
	rows.addTime("Takes", Plain, forecast, timing)
	if r.Strategy != fleet.Move {
		rows.add("Loses", Caution, "the root disk's contents (each old volume is kept, detached), and the id of any that is replaced")
	}
	if request.MaxNewHosts > 0 {
		rows.add("Spends", Caution, "up to "+fleet.Count(request.MaxNewHosts, "new host")+" as the rollout reaches them, each billed for at least 24 hours")
	}
	rows.add("Spends", Caution, initCost(cost))
	switch {
	case request.NoRollback:
		rows.add("Rollback", Caution, "none: a failure only stops the rollout")
	case r.Preview.NoWayBack > 0:
		rows.add("Rollback", Bad, fmt.Sprintf("none for %d of them: neither the old root nor the old image can be used again", r.Preview.NoWayBack))
	default:
		rows.add("Rollback", Plain, "each returns to its old root and type")
	}
	for _, note := range r.Preview.Notes {
		rows.add("Note", Caution, note)
	}
	s.Table("  ", nil, rows)
}

func verbOf(reverts fleet.OperationID) string {
	if reverts != "" {
		return "Undo operation " + string(reverts) + " on"
	}
	return "Refresh"
}

// gates words where a rollout stops on its way.
func gates(policy rollout.Policy) string {
	var stops []string
	if policy.Canary > 0 {
		stops = append(stops, fmt.Sprintf("a canary of %d", policy.Canary))
	}
	for _, percent := range policy.Checkpoints[:max(0, len(policy.Checkpoints)-1)] {
		stops = append(stops, fmt.Sprintf("%d%%", percent))
	}
	switch {
	case len(stops) == 0:
		return ""
	case policy.Hold:
		return "waits for your approval after " + fleet.List(stops) + "; the time below leaves that out"
	}
	return "stops after " + fleet.List(stops)
}

func initCost(cost fleet.InitCost) string {
	if cost.Roots == 0 {
		return ""
	}
	text := fmt.Sprintf("at most %s to load %s of up to %d GiB at %d MiB/s", Dollars(cost.USD), fleet.Count(cost.Roots, "root"), cost.GiB, cost.Rate)
	if cost.PriceAssumed {
		text += ", at the price in us-east-1"
	}
	return text
}

// facts are labelled rows, of which empty ones are left out.
type facts [][]Cell

func (f *facts) add(label string, tone Tone, text string) {
	if text != "" {
		*f = append(*f, []Cell{{label, Faint}, {text, tone}})
	}
}

func (f *facts) addTime(label string, tone Tone, forecast fleet.Forecast, timing fleet.Timing) {
	f.add(label, tone, "about "+fleet.Span(forecast.Usual))
	if forecast.Most > forecast.Least {
		f.add("", tone, fmt.Sprintf("from %s to %s, if %s", fleet.Span(forecast.Least), fleet.Span(forecast.Most), forecast.Scrubs))
	}
	switch n := forecast.Drains; {
	case n == 1:
		f.add("", tone, fmt.Sprintf("plus the drain, which may take up to %s (--drain-timeout)", timing.DrainTimeout))
	case n > 1:
		f.add("", tone, fmt.Sprintf("plus %d rounds of drains, which may take up to %s in all (--drain-timeout)", n, fleet.Span(time.Duration(n)*timing.DrainTimeout.D())))
	}
	if n := forecast.Deregistrations; n > 0 {
		f.add("", tone, "plus the target groups' deregistration delay, in "+fleet.Count(n, "round"))
	}
}
