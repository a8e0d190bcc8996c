package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/plan"
)

func span(minutes float64) string { return Elapsed(plan.Duration(minutes)) }

func planTitle(p *plan.Plan) string {
	switch {
	case p.Kind == operation.KindRefresh:
		return fmt.Sprintf("Plan: refresh the group %q in %s", p.Target, p.Region)
	case p.Kind == operation.KindRollout:
		return fmt.Sprintf("Plan: refresh the Macs tagged %s in %s", p.Target, p.Region)
	case p.Name != "":
		return fmt.Sprintf("Plan: relaunch %s %q in %s", p.Target, p.Name, p.Region)
	}
	return fmt.Sprintf("Plan: relaunch %s in %s", p.Target, p.Region)
}

// planVerdict is the one thing that nobody may miss.
func planVerdict(p *plan.Plan) Cell {
	switch {
	case p.Refused():
		return Cell{Text: fmt.Sprintf("REFUSED: the checks end in %s.", p.Error.Code), Tone: Bad}
	case p.Error != nil:
		return Cell{Text: fmt.Sprintf("FAILS: the rehearsal ends in %s after %s, with %d of %d in service at the lowest.", p.Error.Code, span(p.Minutes), p.MinInService, p.InService), Tone: Bad}
	case p.Downtime:
		return Cell{Text: fmt.Sprintf("DOWNTIME: nothing is in service for %s.", span(p.DowntimeMinutes)), Tone: Bad}
	case p.Strategy == "":
		return Cell{Text: "No instance has to change.", Tone: Good}
	case p.MinInService < p.InService:
		return Cell{Text: fmt.Sprintf("No downtime, but less capacity: %d of %d are in service at the lowest.", p.MinInService, p.InService), Tone: Caution}
	case p.InService == 0:
		return Cell{Text: "No downtime is added: nothing is in service now.", Tone: Caution}
	}
	return Cell{Text: fmt.Sprintf("No downtime: never fewer than %d in service.", p.InService), Tone: Good}
}

func bill(o plan.Outcome) string {
	switch {
	case o.HostHours == 0:
		return "none"
	case o.USD > 0:
		return Dollars(o.USD)
	}
	return fmt.Sprintf("%d host-hours", o.HostHours)
}

func planFacts(p *plan.Plan) (rows [][]Cell) {
	add := func(label string, tone Tone, format string, args ...any) {
		rows = append(rows, []Cell{{Text: label, Tone: Faint}, {Text: fmt.Sprintf(format, args...), Tone: tone}})
	}
	if p.Strategy == "" {
		return nil
	}
	var before []string
	for _, setup := range p.From {
		before = append(before, fmt.Sprintf("%s on %s", setup.Image, setup.Type))
	}
	add("Change", Plain, "%s -> %s on %s", fleet.List(before), p.To.Image, p.To.Type)
	add("Strategy", Plain, "%s, because %s", p.Strategy, p.Because)
	add("Takes", Plain, "%s, until %s", span(p.Minutes), fleet.Moment(p.EndsAt))
	switch r := p.Range; {
	case r == nil:
	case r.Error != nil:
		add("", Bad, "from %s to a failure (%s), if %s; a longer --timeout avoids that", span(r.LeastMinutes), r.Error.Code, r.Scrubs)
	default:
		add("", Plain, "from %s to %s, if %s", span(r.LeastMinutes), span(r.MostMinutes), r.Scrubs)
	}
	if p.Kind.Machine() == operation.MachineRefresh {
		add("Capacity", Plain, "%d of %d at the lowest; the floor is %d", p.MinInService, p.InService, p.Floor)
	}
	if p.HostsAllocated > 0 {
		add("New hosts", Caution, "%d, billed for at least 24 hours: %s", p.HostsAllocated, bill(p.Outcome))
	} else {
		add("New hosts", Plain, "none")
	}
	if p.Initialization.Roots > 0 {
		add("Init rate", Caution, "%s", initCost(p.Initialization))
	}
	add("Loses", Caution, "%s", cmp.Or(strings.Join(p.Loses, "; "), "nothing"))
	switch back := p.Rollback; {
	case back.How == "" && p.Strategy == fleet.Move:
	case back.How == "":
		add("Rollback", Bad, "none")
	default:
		add("Rollback", Plain, "%s", back.How)
		if back.Minutes > 0 {
			add("", Plain, "if the image does not boot, all is back %s after the start", span(back.Minutes))
		}
	}
	var timings []string
	for _, timing := range p.Timings {
		source := "default"
		if timing.Seen > 0 {
			source = fmt.Sprintf("median of %d seen in this account", timing.Seen)
		}
		timings = append(timings, fmt.Sprintf("%s %s (%s)", timing.Of, span(timing.Minutes), source))
	}
	add("Times", Plain, "%s", cmp.Or(strings.Join(timings, ", "), "the defaults"))
	for _, note := range p.Notes {
		add("Note", Caution, "%s", note)
	}
	return rows
}

func planJourneys(p *plan.Plan) Section {
	section := Section{Title: "Instances", Header: []string{"INSTANCE", "HOST", "GOES THROUGH"}}
	for _, journey := range p.Instances {
		var stages []string
		first, last := journey.Stages[0].Host, journey.Stages[len(journey.Stages)-1].Host
		for _, stage := range journey.Stages {
			stages = append(stages, fmt.Sprintf("%s at %s", stage.Activity, Elapsed(plan.Duration(float64(int(stage.Minute+0.5))))))
		}
		if last != first {
			first += " -> " + last
		}
		section.Rows = append(section.Rows, Cells(journey.Instance, first, strings.Join(stages, ", ")))
	}
	return section
}

func planAlternatives(p *plan.Plan) Section {
	section := Section{Title: "Alternatives", Header: []string{"WITH", "STRATEGY", "TAKES", "LOWEST", "DOWNTIME", "NEW HOSTS", "COST"}}
	if len(p.Alternatives) == 0 {
		return section
	}
	ways := p.Alternatives
	if !p.Refused() {
		ways = append([]plan.Alternative{{Change: "this plan", Outcome: p.Outcome}}, ways...)
	}
	for _, way := range ways {
		downtime := Cell{Text: "none"}
		if way.Downtime {
			downtime = Cell{Text: span(way.DowntimeMinutes), Tone: Bad}
		}
		row := Cells(way.Change, string(way.Strategy), span(way.Minutes), fmt.Sprintf("%d of %d", way.MinInService, p.InService))
		section.Rows = append(section.Rows, append(append(row, downtime), Cells(fmt.Sprint(way.HostsAllocated), bill(way.Outcome))...))
	}
	return section
}

// Plan shows a plan.
func (s Screen) Plan(p *plan.Plan) {
	const mostJourneys = 12
	verdict, journeys, alternatives := planVerdict(p), planJourneys(p), planAlternatives(p)
	s.Say(Strong, "%s", planTitle(p))
	s.Table("  ", nil, planFacts(p))
	if len(journeys.Rows) > 0 {
		s.Say(Plain, "")
		s.Table("  ", journeys.Header, journeys.Rows[:min(mostJourneys, len(journeys.Rows))])
	}
	if more := len(journeys.Rows) - mostJourneys; more > 0 {
		s.Say(Faint, "  and %d more, which plan's --html and --json list", more)
	}
	if len(alternatives.Rows) > 0 {
		s.Say(Plain, "")
		s.Table("  ", alternatives.Header, alternatives.Rows)
	}
	s.Say(Plain, "")
	for _, assumption := range p.Assumptions {
		s.Assumption(assumption)
	}
	// It comes last, where the eye rests and the question follows.
	s.Say(verdict.Tone, "%s", verdict.Text)
}

// PlanPage is a plan as a page.
func PlanPage(p *plan.Plan) Page {
	facts := planFacts(p)
	if p.Error != nil {
		facts = append(facts, []Cell{{Text: string(p.Error.Code), Tone: Faint}, {Text: strings.ReplaceAll(p.Error.Message, "\n", " "), Tone: Bad}})
	}
	for _, assumption := range p.Assumptions {
		facts = append(facts, []Cell{{Text: "Assumed", Tone: Faint}, {Text: assumption.Assumed, Tone: Caution}})
	}
	subtitle := "Rehearsed on a simulated copy of the account."
	if p.Strategy != "" {
		subtitle = fmt.Sprintf("%s in %s, with %s. %s", fleet.Capital(string(p.Strategy)), span(p.Minutes), fleet.Count(p.HostsAllocated, "new host"), subtitle)
	}
	return Page{
		Title: planTitle(p), Subtitle: subtitle, Verdict: planVerdict(p), Chart: p.Chart,
		Sections: []Section{planAlternatives(p), {Title: "Details", Rows: facts}, planJourneys(p)},
	}
}

// Assumption says what was assumed, and how to make sure of it.
func (s Screen) Assumption(assumption plan.Assumption) {
	s.Say(Caution, "Assumed: %s. To be sure:", assumption.Assumed)
	for _, command := range assumption.Commands {
		s.Say(Plain, "  %s", command)
	}
}
