package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/plan/replay"
)

func capacityTitle(c *replay.Comparison) string {
	return fmt.Sprintf("%s of the group %q on %s, from %s to %s, at most %d at once", fleet.Count(c.Builds, "build"), c.Group, c.Type, c.From.Format(time.DateOnly), c.Until.Add(-1).Format(time.DateOnly), c.Peak)
}

func waitOf(minutes float64) string { return Elapsed(time.Duration(minutes * float64(time.Minute))) }

func capacityTable(c *replay.Comparison) Section {
	table := Section{Title: "Policies", Header: []string{"POLICY", "HOST-HOURS", "COST", "P95 WAIT", "LONGEST", "SAVINGS PLAN FOR", "COST WITH IT"}}
	dollars := func(usd float64) string {
		if c.Price == 0 {
			return ""
		}
		return Dollars(usd)
	}
	for _, o := range c.Options {
		longest := waitOf(o.WaitMax)
		if o.Unserved > 0 {
			longest = fmt.Sprintf("%d never ran", o.Unserved)
		}
		table.Rows = append(table.Rows, Cells(o.Name, fmt.Sprintf("%.0f", o.BilledHours), dollars(o.USD), waitOf(o.WaitP95), longest, fleet.Count(o.PlanHosts, "host"), dollars(o.PlanUSD)))
	}
	return table
}

func savingsPlanNote(c *replay.Comparison) string {
	return fmt.Sprintf("At %g%% off (prices.savingsPlanDiscount), a Savings Plan is cheaper for each host that is billed more than %g%% of the time. It binds you for years, and this period may not be typical.", c.Discount, 100-c.Discount)
}

// Capacity shows what some policies would have cost.
func (s Screen) Capacity(c *replay.Comparison) {
	s.Say(Strong, "%s\n", capacityTitle(c))
	table := capacityTable(c)
	s.Table("", table.Header, table.Rows)
	s.Paragraph(Plain, savingsPlanNote(c))
	s.Paragraph(Faint, strings.Join(c.Notes, " "))
}

// CapacityPage is that as a page.
func CapacityPage(c *replay.Comparison) Page {
	cost := Bars{Title: "Billed hours", Parts: []BarPart{{"host-hours", "serving"}}, Word: func(hours float64) string { return fmt.Sprintf("%.0f h", hours) }}
	wait := Bars{Title: "Waiting", Parts: []BarPart{{"the time within which 95% of builds began", "draining"}}, Word: waitOf}
	for _, o := range c.Options {
		cost.Rows, wait.Rows = append(cost.Rows, Bar{o.Name, []float64{o.BilledHours}}), append(wait.Rows, Bar{o.Name, []float64{o.WaitP95}})
	}
	return Page{Title: capacityTitle(c), Subtitle: strings.Join(c.Notes, " "), Verdict: Cell{Text: savingsPlanNote(c)}, Bars: []Bars{cost, wait}, Sections: []Section{capacityTable(c)}}
}
