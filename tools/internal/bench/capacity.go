package bench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/plan/replay"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/account"
	"github.com/macwarden/macwarden/internal/sim/scenario"
)

// The ways to size a fleet, besides Deployed.
const (
	AlwaysOn    Contender = "always on"
	SavingsPlan Contender = "always on, Savings Plan"
	AutoScaler  Contender = "scaler, auto-allocate and auto-release"
	SimpleRule  Contender = "release when idle and 24 hours old"
	Hindsight   Contender = "best schedule in hindsight"
)

// Sizers are those that have to be simulated.
var Sizers = []Contender{Deployed, AlwaysOn, AutoScaler, SimpleRule}

// savingsPlanShare is what is left of the price at 44% off.
const savingsPlanShare = 0.56

// A Sizing is how one contender did on one demand.
type Sizing struct {
	Demand
	Contender Contender `json:"contender"`
	// Hours are billed, or under a Savings Plan the On-Demand hours that cost as much.
	Hours         float64 `json:"billedHostHours"`
	OverHindsight float64 `json:"overHindsight"`
	// WaitP95 is in minutes.
	WaitP95 float64 `json:"waitP95"`
	Killed  int     `json:"buildsKilled"`
	// The rest are for macwarden only. OverEqualWaits is against a hindsight that has Macs only
	// when this run began each build, and ReplayHours is what plan capacity makes of the same builds.
	OverEqualWaits float64  `json:"overHindsightWithEqualWaits,omitempty"`
	ReplayHours    float64  `json:"replayedHostHours,omitempty"`
	Violations     []string `json:"violations,omitempty"`
}

// Size runs one contender on a demand.
func Size(ctx context.Context, d Demand, c Contender) (Sizing, error) {
	options, other := quick(d.Seed), &rival{}
	text := fmt.Sprintf("name: bench\nuntil: %dd\nimages: [{id: %s}]\n", 7*d.Weeks, oldImage)
	group := func(size int, more string) string {
		return fmt.Sprintf("groups: [{name: %s, image: %s, size: %d, min: 0, max: %d, %s}]\n", groupName, oldImage, size, mostHosts, more)
	}
	switch c {
	case Deployed:
		text += group(1, "drain: 1m, tags: {"+managed+"}") + fmt.Sprintf("engine: aws\nconfig: {capacity: {%s: %s}}\n", groupName, d.policy())
	case AlwaysOn:
		text += group(d.mostMacs(), "protectsBuilds: true")
	default:
		text += group(1, "protectsBuilds: true, autoAllocate: true, autoRelease: true") + fmt.Sprintf("quotas: {%s: %d}\n", fleet.Family(oldType), mostHosts) + step("scale")
		options.Product, other.do = other, func(ctx context.Context, process sim.Process) error { return d.scale(ctx, process, c) }
	}
	s, err := scenario.Parse("demand.yaml", []byte(text))
	if err != nil {
		return Sizing{}, err
	}
	s.Jobs = d.jobs()
	run, err := sim.Run(ctx, s, options)
	if err = cmp.Or(err, other.failure); err != nil {
		return Sizing{}, fmt.Errorf("%s on %s: %w", c, d, err)
	}
	result := Sizing{Demand: d, Contender: c, Hours: rounded(run.BilledHostHours, 0), WaitP95: rounded(run.Jobs.WaitP95, 1), Killed: run.Jobs.Killed}
	if c == Deployed {
		err = result.examine(s, run)
	}
	return result, err
}

func (r *Sizing) examine(s *scenario.Scenario, run *sim.Result) error {
	// Any Monday will do.
	start := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC).Add(startsAt)
	demand, uses := replay.Demand{From: start, Until: start.Add(r.length())}, []use(nil)
	for _, job := range run.Jobs.All {
		if demand.Jobs = append(demand.Jobs, replay.Job{Queued: start.Add(job.Queued), Takes: job.Takes}); job.Started != nil {
			uses = append(uses, use{*job.Started, *job.Started + job.Takes})
		}
	}
	policy, err := s.Config.Capacity[groupName].Policy(groupName)
	r.Violations, r.OverEqualWaits = run.Violations, rounded(r.Hours/r.bestHours(uses), 3)
	r.ReplayHours = rounded(replay.Run(policy, demand, fleet.UsualDurations(oldType)).BilledHours, 0)
	return err
}

// Complete takes one demand's results for the Sizers, adds the contenders that are computed, and compares all with hindsight.
func Complete(results []Sizing) []Sizing {
	d, uses := results[0].Demand, []use(nil)
	for _, job := range d.jobs() {
		uses = append(uses, use{time.Duration(job.At), time.Duration(job.At + job.Takes)})
	}
	always := slices.Index(Sizers, AlwaysOn)
	discounted := results[always]
	discounted.Contender, discounted.Hours = SavingsPlan, rounded(discounted.Hours*savingsPlanShare, 0)
	best := Sizing{Demand: d, Contender: Hindsight, Hours: rounded(d.bestHours(uses), 0)}
	results = append(slices.Insert(slices.Clone(results), always+1, discounted), best)
	for n := range results {
		results[n].OverHindsight = rounded(results[n].Hours/best.Hours, 3)
	}
	return results
}

// SizingMisses says, in a sentence each, where macwarden falls short on some complete results.
func SizingMisses(results []Sizing) (misses []string) {
	for _, ours := range results {
		miss := func(format string, args ...any) {
			misses = append(misses, fmt.Sprintf("%s on %s: %s.", ours.Contender, ours.Demand, fmt.Sprintf(format, args...)))
		}
		if ours.Contender != Deployed {
			continue
		}
		if target := map[bool]float64{true: 1.05, false: 1.15}[ours.Scheduled]; ours.OverHindsight > target {
			miss("%.3f times hindsight, where the target is %.2f", ours.OverHindsight, target)
		}
		if ours.Killed > 0 || len(ours.Violations) > 0 {
			miss("%s killed, and the violations %q", fleet.Count(ours.Killed, "build"), ours.Violations)
		}
		for _, other := range results {
			onDemand := other.Contender != SavingsPlan && other.Contender != Hindsight
			if onDemand && other.String() == ours.String() && other.Hours < ours.Hours && other.WaitP95 < ours.WaitP95 {
				miss("%q is better on both cost and wait", other.Contender)
			}
		}
	}
	return misses
}

// CleanMacs are the builds of 30 minutes that one host does in a day, if each has to have a clean Mac.
type CleanMacs struct {
	ByReset       float64 `json:"byReset"`
	ByTerminating float64 `json:"byTerminating"`
}

// MeasureCleanMacs keeps two hosts busy for some days. The stack is there for both, and prompts the group to launch.
func MeasureCleanMacs(ctx context.Context, days int) (CleanMacs, error) {
	const hosts = 2
	rate := func(afterJob scenario.AfterJob) (float64, error) {
		run, err := Workload{Seed: 0}.play(ctx, fmt.Sprintf("engine: aws\nuntil: %dd\ngroups: [{name: %s, image: %s, size: %d, afterJob: %s, tags: {%s}}]\njobs: [{group: %[2]s, at: 0m, count: %[7]d, takes: 30m}]\n",
			days, groupName, oldImage, hosts, afterJob, managed, 36*hosts*days), quick(1))
		if err != nil {
			return 0, err
		}
		// The run goes on until the queue is empty.
		done := slices.DeleteFunc(run.Jobs.All, func(job *account.Job) bool {
			return job.Killed || job.Ended == nil || *job.Ended > time.Duration(days)*day
		})
		return rounded(float64(len(done))/hosts/float64(days), 1), nil
	}
	reset, err := rate(scenario.Resets)
	terminating, otherErr := rate(scenario.Terminates)
	return CleanMacs{reset, terminating}, cmp.Or(err, otherErr)
}
