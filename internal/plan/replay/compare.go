package replay

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity/sizing"
)

// A Comparison is what some policies would have made of the same builds.
type Comparison struct {
	Group  string    `json:"group"`
	Type   string    `json:"instanceType"`
	From   time.Time `json:"from"`
	Until  time.Time `json:"until"`
	Builds int       `json:"builds"`
	// Peak is the most builds that would have run at once if none had waited.
	Peak int `json:"peakBuilds"`
	// Price is a host's for an hour, and 0 if it is not known. Discount is a Savings Plan's, in percent.
	Price    float64  `json:"usdPerHostHour,omitempty"`
	Discount float64  `json:"savingsPlanDiscount"`
	Options  []Option `json:"policies"`
	Notes    []string `json:"notes"`
}

// An Option is one policy.
type Option struct {
	Name string `json:"name"`
	Outcome
	USD float64 `json:"usd,omitempty"`
	// PlanHosts is the commitment to a Savings Plan that makes it cheapest, and PlanUSD its cost with that.
	PlanHosts int     `json:"savingsPlanHosts"`
	PlanUSD   float64 `json:"usdWithSavingsPlan,omitempty"`
}

// Compare fills in the outcome of the configured policy, if there is one, and of some that are sized by the builds.
func (c *Comparison) Compare(demand Demand, configured *sizing.Policy, usual fleet.Durations) {
	c.From, c.Until, c.Builds = demand.From, demand.Until, len(demand.Jobs)
	if c.Until.Sub(c.From) < 7*day {
		c.Notes = append(c.Notes, "The period is shorter than a week, so it flatters a policy that buys hosts: what is left of their 24 hours at its end is not counted.")
	}
	atArrival := demand.runningAtEachArrival()
	c.Peak = slices.Max(atArrival)
	slices.Sort(atArrival)
	peak, usually := min(c.Peak, fleet.MaxGroupHosts), min(atArrival[len(atArrival)*9/10], fleet.MaxGroupHosts)
	try := func(policy sizing.Policy, name string, args ...any) {
		if name = fmt.Sprintf(name, args...); !slices.ContainsFunc(c.Options, func(o Option) bool { return o.Name == name }) {
			c.Options = append(c.Options, c.price(name, Run(policy, demand, usual)))
		}
	}
	if configured != nil && !configured.Follow {
		try(*configured, "as configured")
	}
	for _, hosts := range []int{peak, usually} {
		try(sizing.Policy{MaxHosts: hosts, Min: hosts}, "always on, %s", fleet.Count(hosts, "host"))
	}
	for _, limits := range [][2]int{{(usually + 1) / 2, peak}, {1, peak}, {1, usually}, {0, usually}, {1, (usually + 1) / 2}} {
		if least, most := limits[0], limits[1]; least < most {
			try(sizing.Policy{Min: least, MaxHosts: most, Queue: true}, "queue, min %d, maxHosts %d", least, most)
		}
	}
}

// price commits to each host that is billed for more of the time than the share of the price that a Savings Plan leaves.
func (c *Comparison) price(name string, outcome Outcome) Option {
	share := 1 - c.Discount/100
	cents := func(hours float64) float64 { return math.Round(hours*c.Price*100) / 100 }
	hosts := outcome.SteadyHosts(share)
	return Option{name, outcome, cents(outcome.BilledHours), hosts, cents(float64(hosts)*share*c.Until.Sub(c.From).Hours() + outcome.HoursBeyond(hosts))}
}

// runningAtEachArrival counts, for each build, those that would run as it came if none waited, itself included.
func (d Demand) runningAtEachArrival() (running []int) {
	var ends []time.Time
	for _, job := range d.Jobs {
		ends = append(ends, job.Queued.Add(max(job.Takes, 1)))
	}
	slices.SortFunc(ends, time.Time.Compare)
	ended := 0
	for n, job := range d.Jobs {
		for !ends[ended].After(job.Queued) {
			ended++
		}
		running = append(running, n+1-ended)
	}
	return running
}
