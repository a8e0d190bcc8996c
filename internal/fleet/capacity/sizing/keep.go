package sizing

import (
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

const (
	// The coming week is weighed in steps.
	step  = 15 * time.Minute
	steps = int(7 * 24 * time.Hour / step)
	// turnaround is the longest from a Mac's retirement until its host can be used, or give its place under MaxHosts to another.
	turnaround = fleet.LongestScrub + 30*time.Minute
)

// worthKeeping is how many of the hosts, which were allocated at some times, are cheaper to keep for
// the schedule than to release. A host that is bought again is billed for another 24 hours.
func (p Policy) worthKeeping(allocated []time.Time, most int, now time.Time) int {
	openings := p.Openings(now, now.Add(time.Duration(steps)*step+p.Lead))
	if len(openings) == 0 {
		return 0
	}
	stepOf := func(moment time.Time) int { return min(max(0, int((moment.Sub(now)+step-1)/step)), steps) }
	need := slices.Repeat([]int{max(p.Min, p.KeepHosts)}, steps)
	for _, opening := range openings {
		for n := stepOf(opening.Opens.Add(-p.Lead)); n < stepOf(opening.Closes); n++ {
			need[n] = max(need[n], min(opening.Macs, most))
		}
	}
	var releasable []int
	for _, at := range allocated {
		releasable = append(releasable, stepOf(at.Add(fleet.MinimumAllocation)))
	}
	slices.Sort(releasable)
	best := slices.Max(need[:turnaround/step])
	least := billedSteps(need, releasable, best)
	for keep := best + 1; keep <= min(len(allocated), slices.Max(need)); keep++ {
		// At the same price, a host that is kept cannot be sold out.
		if billed := billedSteps(need, releasable, keep); billed <= least {
			best, least = keep, billed
		}
	}
	return best
}

// billedSteps is the bill if so many hosts are kept until they are needed, and all others are released as soon as may be.
// releasable holds, in order, the step from which each host can be.
func billedSteps(need, releasable []int, keep int) (billed int) {
	held := slices.Clone(releasable)
	for n, hosts := range need {
		if hosts >= keep {
			keep = 0
		}
		for len(held) > max(hosts, keep) && held[0] <= n {
			held = held[1:]
		}
		for len(held) < hosts {
			held = append(held, n+int(fleet.MinimumAllocation/step))
		}
		billed += len(held)
	}
	return billed
}
