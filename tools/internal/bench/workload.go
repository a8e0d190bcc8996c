// Package bench races macwarden against the usual ways of changing a Mac fleet,
// in a simulated account, and holds it to its targets.
package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/scenario"
)

const (
	oldImage = "ami-0aaaaaaaaaaaaaaa1"
	newImage = "ami-0bbbbbbbbbbbbbbb2"
	oldType  = "mac2.metal"
	newType  = "mac-m4.metal"
	zone     = "us-east-1a"

	groupName    = "ci"
	templateName = groupName + "-template"
	// minHealthy is every contender's floor, as a percentage.
	minHealthy = 90
)

// A Change is what a workload does to each Mac.
type Change string

// The changes.
const (
	// Swappable is a new image that AWS would swap the root volumes to.
	Swappable Change = "image"
	// Unswappable is a new image from AWS Marketplace, which AWS would not (S2).
	Unswappable Change = "image, no swap"
	// NewType needs new hosts.
	NewType Change = "type"
)

// A Workload is one change to one fleet.
type Workload struct {
	Macs   int    `json:"macs"`
	Change Change `json:"change"`
	// Spares are idle hosts of the present type.
	Spares int `json:"spareHosts"`
	// Seed draws the scrub times. With 0, each takes the simulator's default.
	Seed uint64 `json:"seed"`
	// Poll is macwarden's --poll, or 0 for its default.
	Poll time.Duration `json:"-"`
	// badImage is set if the new image does not boot.
	badImage bool
}

// Workloads gives each change with no spare hosts and with 10%, rounded up.
func Workloads(macs int, seed uint64) []Workload {
	var all []Workload
	for _, change := range []Change{Swappable, Unswappable, NewType} {
		all = append(all, Workload{Macs: macs, Change: change, Seed: seed}, Workload{Macs: macs, Change: change, Spares: (macs + 9) / 10, Seed: seed})
	}
	return all
}

func (w Workload) String() string {
	return fmt.Sprintf("%d × %s, %d spare", w.Macs, w.Change, w.Spares)
}

// floor always lets one Mac be out.
func (w Workload) floor() int { return min((w.Macs*minHealthy+99)/100, w.Macs-1) }

func (w Workload) target() (image, instanceType string) {
	if w.Change == NewType {
		return oldImage, newType
	}
	return newImage, oldType
}

// timings has a time for each scrub, in the order that they begin, so that no
// contender is luckier than another in the hosts that it happens to take first.
// They run from the least that users report to the most that AWS documents (H2).
func (w Workload) timings() scenario.Timings {
	const usual, shortest, longest = 110 * time.Minute, 60 * time.Minute, 270 * time.Minute
	timings, random := scenario.Defaults().Timings, rand.New(rand.NewPCG(w.Seed, uint64(w.Macs)))
	for range w.Macs {
		scrub := usual
		if w.Seed != 0 {
			scrub = shortest + time.Duration(random.Int64N(int64(longest-shortest))).Round(time.Second)
		}
		timings.Scrubs = append(timings.Scrubs, scenario.Duration(scrub))
	}
	return timings
}

func hostID(n int) string     { return fmt.Sprintf("h-0a%015x", n) }
func instanceID(n int) string { return fmt.Sprintf("i-0c%015x", n) }

const managed = `"macwarden:managed": "true"`

// asInstances is the fleet as instances that are each pinned to a host.
func (w Workload) asInstances(tags string) string {
	hosts, instances := "hosts:\n", "instances:\n"
	for n := range w.Macs + w.Spares {
		hosts += fmt.Sprintf("- {id: %s, tags: {%s, \"macwarden:pool\": ci}}\n", hostID(n), managed)
		if n < w.Macs {
			instances += fmt.Sprintf("- {id: %s, host: %s, image: %s, tags: {%s, \"macwarden:pool\": ci, %s}}\n", instanceID(n), hostID(n), oldImage, managed, tags)
		}
	}
	return hosts + instances
}

// asGroup is the same fleet as an Auto Scaling group.
func (w Workload) asGroup(autoAllocate bool) string {
	return fmt.Sprintf("groups: [{name: %s, image: %s, size: %d, spareHosts: %d, autoAllocate: %t, tags: {%s}}]\n",
		groupName, oldImage, w.Macs, w.Spares, autoAllocate, managed)
}

// play runs the rest of a scenario in the workload's account.
func (w Workload) play(ctx context.Context, rest string, options sim.Options) (*sim.Result, error) {
	s, err := scenario.Parse("workload.yaml", fmt.Appendf(nil, "name: bench\nimages: [{id: %s}, {id: %s, marketplace: %t, boots: %t}]\n%s",
		oldImage, newImage, w.Change == Unswappable, !w.badImage, rest))
	if err != nil {
		return nil, err
	}
	s.Timings = w.timings()
	return sim.Run(ctx, s, options)
}

func step(line string) string { return fmt.Sprintf("steps: [{at: 0m, run: %q}]\n", line) }

func quick(seed uint64) sim.Options {
	options := cli.SimOptions(seed)
	options.Quick = true
	return options
}
