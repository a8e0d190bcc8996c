package bench

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/sim/scenario"
)

const (
	day = 24 * time.Hour
	// startsAt is the time of day at which a scenario begins, on a Monday, in UTC.
	startsAt = 9 * time.Hour
	// mostHosts is every contender's limit.
	mostHosts = 12
	// lead is how long before a shift each contender begins to buy.
	lead = 30 * time.Minute
)

// A Demand is a pattern of builds. All are synthetic.
type Demand struct {
	Name string `json:"name"`
	// Scheduled is set if the fleet is sized by the shifts, and not by its queue.
	Scheduled bool   `json:"scheduled"`
	Weeks     int    `json:"weeks"`
	Seed      uint64 `json:"seed"`

	shifts []shift
	// bursts is how many come on an average day, at any hour.
	bursts float64
}

// A shift is a team's working hours from Monday to Friday, in UTC, and the Macs that it is given.
type shift struct {
	opens, closes time.Duration
	macs          int
}

// Demands gives each pattern on its queue, and those that have working hours on a schedule too.
func Demands(weeks int, seed uint64) []Demand {
	office := []shift{{11 * time.Hour, 20 * time.Hour, 10}}
	continents := []shift{{11 * time.Hour, 19 * time.Hour, 10}, {time.Hour, 7 * time.Hour, 6}}
	return []Demand{
		{"office hours", true, weeks, seed, office, 0}, {"two continents", true, weeks, seed, continents, 0},
		{"office hours", false, weeks, seed, office, 0}, {"two continents", false, weeks, seed, continents, 0},
		{"bursts", false, weeks, seed, nil, 0.6},
	}
}

func (d Demand) String() string {
	if d.Scheduled {
		return d.Name + ", on a schedule"
	}
	return d.Name + ", on a queue"
}

func (d Demand) length() time.Duration { return time.Duration(d.Weeks) * 7 * day }

// macsAt is the schedule, at a time since the start. One Mac always runs.
func (d Demand) macsAt(at time.Duration) int {
	macs, weekday, clock := 1, int((at+startsAt)/day)%7, (at+startsAt)%day
	for _, s := range d.shifts {
		if weekday < 5 && clock >= s.opens && clock < s.closes {
			macs = max(macs, s.macs)
		}
	}
	return macs
}

// mostMacs is the size of a fleet that is always on.
func (d Demand) mostMacs() int {
	if !d.Scheduled {
		return mostHosts
	}
	return slices.MaxFunc(d.shifts, func(a, b shift) int { return a.macs - b.macs }).macs
}

// policy is the demand's part of macwarden.yaml.
func (d Demand) policy() string {
	if !d.Scheduled {
		return fmt.Sprintf("{maxHosts: %d, min: 1, queue: {buildkite: {org: example, queue: %s}}}", mostHosts, groupName)
	}
	var windows string
	for _, s := range d.shifts {
		windows += fmt.Sprintf("{when: Mon-Fri %02.0f:00-%02.0f:00, macs: %d}, ", s.opens.Hours(), s.closes.Hours(), s.macs)
	}
	return fmt.Sprintf("{maxHosts: %d, min: 1, lead: %s, schedule: [%s]}", mostHosts, lead, windows)
}

// jobs come at random. A shift's keep 60% of its Macs busy, and a few come at any hour. Half take under 20 minutes.
func (d Demand) jobs() (jobs []scenario.Job) {
	const meanMinutes, atAnyHour = 22.7, 0.3
	random := rand.New(rand.NewPCG(d.Seed, uint64(len(d.shifts))))
	add := func(at time.Duration) {
		takes := time.Duration(20 * math.Exp(random.NormFloat64()/2) * float64(time.Minute)).Round(time.Second)
		jobs = append(jobs, scenario.Job{Group: groupName, At: scenario.Duration(at), Times: 1, Count: 1, Takes: scenario.Duration(takes)})
	}
	const tick = 10 * time.Second
	for at := time.Hour; at < d.length()-4*time.Hour; at += tick {
		perHour := atAnyHour
		if macs := d.macsAt(at); macs > 1 && d.macsAt(at+30*time.Minute) > 1 {
			perHour = 0.6 * float64(macs) * 60 / meanMinutes
		}
		if random.Float64() < perHour*tick.Hours() {
			add(at)
		}
		if random.Float64() < d.bursts*float64(tick)/float64(day) {
			for range 10 + random.IntN(31) {
				add(at + time.Duration(random.IntN(600))*time.Second)
			}
		}
	}
	slices.SortStableFunc(jobs, func(a, b scenario.Job) int { return cmp.Compare(a.At, b.At) })
	return jobs
}

// A use is a time for which a Mac has to be in service.
type use struct{ from, until time.Duration }

// bestHours is the bill of the best schedule in hindsight that has a Mac in service for each use, and for the schedule if there is one.
// A host is held while its Mac boots and terminates, and a scrub costs nothing.
func (d Demand) bestHours(uses []use) float64 {
	const slot = 5 * time.Minute
	timings := scenario.Defaults().Timings
	macs := make([]int, d.length()/time.Minute)
	for _, u := range uses {
		for minute := int((u.from + time.Minute - 1) / time.Minute); time.Duration(minute)*time.Minute < min(u.until, d.length()); minute++ {
			macs[minute]++
		}
	}
	for minute := range macs {
		if d.Scheduled {
			macs[minute] = d.macsAt(time.Duration(minute) * time.Minute)
		}
	}
	// Sampling each slot, and not taking its peak, can only flatter hindsight.
	need := make([]int, d.length()/slot)
	for n := range need {
		at := time.Duration(n) * slot
		from, until := max(0, at-time.Duration(timings.Terminate)), min(d.length(), at+time.Duration(timings.Boot))
		need[n] = max(1, min(mostHosts, slices.Max(macs[from/time.Minute:until/time.Minute])))
	}
	return float64(hindsight(need, int(day/slot), 1)) * slot.Hours()
}
