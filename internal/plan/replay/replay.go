// Package replay plays a group's past builds against capacity policies. It makes the stack's
// own decisions, a minute at a time, on a model in which AWS always has a host to sell.
package replay

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity/sizing"
)

// A Job is one build.
type Job struct {
	Queued time.Time
	Takes  time.Duration
}

// A Demand is the builds of a period, in the order that they were queued.
type Demand struct {
	From, Until time.Time
	Jobs        []Job
}

// An Outcome is what a policy would have cost, and how long builds would have waited.
type Outcome struct {
	BilledHours float64 `json:"billedHostHours"`
	HostsBought int     `json:"hostsBought"`
	// WaitP95 and WaitMax are in minutes.
	WaitP95 float64 `json:"waitP95"`
	WaitMax float64 `json:"waitMax"`
	// Unserved counts the builds that had not begun a week after the period.
	Unserved int `json:"unserved,omitempty"`
	// Starts are when each build began; zero for one that did not.
	Starts []time.Time `json:"-"`
	// billed counts the minutes in which so many hosts were billed.
	billed []int
}

// SteadyHosts is how many hosts were billed for more than a share of the time.
func (o Outcome) SteadyHosts(share float64) (hosts int) {
	total, atLeast := 0, 0
	for _, minutes := range o.billed {
		total += minutes
	}
	for hosts = len(o.billed) - 1; hosts > 0; hosts-- {
		if atLeast += o.billed[hosts]; float64(atLeast) > share*float64(total) {
			break
		}
	}
	return max(0, hosts)
}

// HoursBeyond are the billed hours that a commitment to some hosts would not cover.
func (o Outcome) HoursBeyond(committed int) (hours float64) {
	for hosts, minutes := range o.billed {
		hours += float64(max(0, hosts-committed)*minutes) / 60
	}
	return hours
}

type host struct {
	sizing.Host
	// busyUntil is the end of its Mac's boot or build.
	busyUntil time.Time
	building  bool
	// scrubFrom and scrubUntil are set once its Mac is terminated.
	scrubFrom, scrubUntil time.Time
}

type run struct {
	Outcome
	policy  sizing.Policy
	usual   fleet.Durations
	random  *rand.Rand
	hosts   []*host
	peaks   sizing.Peaks
	samples []sizing.Sample
	now     time.Time
	// The builds before started have begun, and those before queued have been asked for.
	started, queued int
}

// Run begins with the hosts that the policy always holds.
func Run(policy sizing.Policy, demand Demand, usual fleet.Durations) Outcome {
	r := &run{policy: policy, usual: usual, random: rand.New(rand.NewPCG(1, 1)), now: demand.From}
	r.Starts, r.billed = make([]time.Time, len(demand.Jobs)), make([]int, policy.MaxHosts+1)
	for range max(policy.Min, policy.KeepHosts) {
		r.buy(r.now.Add(-fleet.MinimumAllocation))
	}
	held := r.HostsBought
	for giveUp := demand.Until.Add(7 * 24 * time.Hour); r.now.Before(demand.Until) || r.started < len(demand.Jobs) && r.now.Before(giveUp); r.now = r.now.Add(time.Minute) {
		r.advanceHosts()
		r.decide(r.startJobs(demand.Jobs))
		if r.now.Before(demand.Until) {
			r.billed[r.count(func(h *host) bool { return h.Use != sizing.Scrubbing || r.now.Before(h.scrubFrom) })]++
		}
	}
	waits := make([]float64, len(demand.Jobs))
	for n, job := range demand.Jobs {
		began := r.Starts[n]
		if began.IsZero() {
			began, r.Unserved = r.now, r.Unserved+1
		}
		waits[n] = math.Round(began.Sub(job.Queued).Minutes())
	}
	if slices.Sort(waits); len(waits) > 0 {
		r.WaitP95, r.WaitMax = waits[(len(waits)*95+99)/100-1], waits[len(waits)-1]
	}
	r.HostsBought -= held
	r.BilledHours = math.Round(r.HoursBeyond(0)*10) / 10
	return r.Outcome
}

func (r *run) count(matches func(*host) bool) (n int) {
	for _, h := range r.hosts {
		if matches(h) {
			n++
		}
	}
	return n
}

func (r *run) buy(at time.Time) *host {
	r.HostsBought++
	id := strconv.Itoa(r.HostsBought)
	r.hosts = append(r.hosts, &host{Host: sizing.Host{ID: fleet.HostID(id), Mac: fleet.InstanceID(id), Allocated: at, Use: sizing.Serving}})
	return r.hosts[len(r.hosts)-1]
}

func (r *run) advanceHosts() {
	for _, h := range r.hosts {
		switch {
		case h.Use == sizing.Retiring && !r.now.Before(h.busyUntil):
			h.Use, h.scrubFrom = sizing.Scrubbing, r.now.Add(r.usual.Terminate)
			h.scrubUntil = h.scrubFrom.Add(r.usual.Scrub)
		case h.Use == sizing.Scrubbing && !r.now.Before(h.scrubUntil):
			h.Use = sizing.Ready
		}
	}
}

// startJobs begins each build that can begin before the next minute, and returns how many wait or run.
func (r *run) startJobs(jobs []Job) (queue int) {
	next := r.now.Add(time.Minute)
	for r.queued < len(jobs) && jobs[r.queued].Queued.Before(next) {
		r.queued++
	}
	for ; r.started < r.queued; r.started++ {
		job, begin, free := jobs[r.started], next, []*host(nil)
		for _, h := range r.hosts {
			if at := fleet.Later(h.busyUntil, job.Queued); h.Use == sizing.Serving && at.Before(begin) {
				begin, free = at, append(free[:0], h)
			} else if h.Use == sizing.Serving && at.Equal(begin) {
				free = append(free, h)
			}
		}
		if !begin.Before(next) {
			break
		}
		h := free[r.random.IntN(len(free))]
		r.Starts[r.started], h.busyUntil, h.building = begin, begin.Add(job.Takes), true
	}
	return r.queued - r.started + r.count(func(h *host) bool { return h.building && h.busyUntil.After(next) })
}

func (r *run) decide(queue int) {
	g := sizing.Group{Size: fleet.Size{Max: r.policy.MaxHosts}}
	if r.policy.Queue {
		// A value can be read in the minute after its own.
		g.Queue = sizing.ReadQueue(r.samples, r.now)
		r.samples = append(r.samples[max(0, len(r.samples)-int(sizing.QueueWindow/time.Minute)):], sizing.Sample{At: r.now, Jobs: queue})
		r.peaks.Note(g.Queue.Lasting, r.now)
		g.Peaks = r.peaks
	}
	for _, h := range r.hosts {
		g.Hosts = append(g.Hosts, h.Host)
	}
	d := r.policy.Decide(g, r.now)
	at := func(mac fleet.InstanceID) *host {
		return r.hosts[slices.IndexFunc(r.hosts, func(h *host) bool { return h.Mac == mac })]
	}
	for _, chosen := range d.ToRetire(g, func(mac fleet.InstanceID) bool { return !at(mac).busyUntil.After(r.now) }) {
		at(chosen.Mac).Use = sizing.Retiring
	}
	r.hosts = slices.DeleteFunc(r.hosts, func(h *host) bool { return slices.Contains(d.Release, h.ID) })
	launches := d.Desired - r.count(func(h *host) bool { return h.Use == sizing.Serving || h.Use == sizing.Retiring })
	for _, h := range r.hosts {
		if h.Use == sizing.Ready && launches > 0 {
			h.Use, h.busyUntil, h.building, launches = sizing.Serving, r.now.Add(r.usual.Boot), false, launches-1
		}
	}
	for range d.Buy {
		r.buy(r.now).busyUntil = r.now.Add(r.usual.Boot)
	}
}
