// Package sizing decides how many hosts and Macs a group should have, by its schedule and its
// queue. The host is what costs money, so a Mac is retired only if its host can then be released.
package sizing

import (
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/weekly"
)

// A Policy is an owner's word on one group's capacity.
type Policy struct {
	// MaxHosts is the consent. KeepHosts are never released, and Min Macs always run.
	MaxHosts, KeepHosts, Min int
	Schedule                 []Shift
	Zone                     *time.Location
	// Holidays are dates, as in 2030-12-25, on which no window opens. Each is a first and a last.
	Holidays [][2]string
	// Lead is how long before a window buying begins.
	Lead time.Duration
	// Queue is set if a queue sizes the group too, and Follow if another scaler owns its size.
	Queue, Follow bool
}

// A Shift is how many Macs a window needs.
type Shift struct {
	When weekly.Window
	Macs int
}

// An Opening is one occurrence of a shift.
type Opening struct {
	Opens, Closes time.Time
	Macs          int
}

// Openings lists those that are open at any time from one moment to another.
func (p Policy) Openings(from, until time.Time) (openings []Opening) {
	if len(p.Schedule) == 0 {
		return nil
	}
	first := from.In(p.Zone)
	// Noon is on every day, whatever the clocks do.
	for date := time.Date(first.Year(), first.Month(), first.Day()-1, 12, 0, 0, 0, p.Zone); date.Sub(until) < 24*time.Hour; date = date.AddDate(0, 0, 1) {
		name := date.Format(time.DateOnly)
		if slices.ContainsFunc(p.Holidays, func(days [2]string) bool { return days[0] <= name && name <= days[1] }) {
			continue
		}
		for _, shift := range p.Schedule {
			if opens, closes, thatDay := shift.When.On(date); thatDay && closes.After(from) && !opens.After(until) {
				openings = append(openings, Opening{opens, closes, shift.Macs})
			}
		}
	}
	return openings
}

// Warning is how long before a window opens the alarm goes off, if hosts are missing for it. A Mac needs half of that to boot.
const Warning = 30 * time.Minute

// AtRisk is the largest of the openings that are open or near, if it needs more Macs than there are hosts for.
func (p Policy) AtRisk(supply int, now time.Time) (_ Opening, short bool) {
	p.Lead = min(p.Lead, Warning)
	opening := p.Scheduled(now)
	return opening, opening.Macs > supply
}

// Scheduled is the largest of the openings that are open, or within their lead. It is zero if there is none.
func (p Policy) Scheduled(now time.Time) (largest Opening) {
	for _, opening := range p.Openings(now, now.Add(p.Lead)) {
		if opening.Macs > largest.Macs {
			largest = opening
		}
	}
	return largest
}

// LimitsOf says, in a sentence each, where a group's own sizes keep the policy from doing what it says.
func (p Policy) LimitsOf(group fleet.Group) (limits []string) {
	if p.Follow {
		return nil
	}
	if group.Min > p.Min {
		limits = append(limits, fmt.Sprintf("The group %q has a minimum size of %d, so it will not shrink to its policy's min of %d. Lower that in Auto Scaling.", group.Name, group.Min, p.Min))
	}
	if group.Max < p.MaxHosts {
		limits = append(limits, fmt.Sprintf("The group %q has a maximum size of %d, so it will not grow to its policy's maxHosts of %d. Raise that in Auto Scaling.", group.Name, group.Max, p.MaxHosts))
	}
	return limits
}
