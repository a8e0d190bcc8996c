package bench

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/sim"
)

// mostGrowth is what ten times the Macs may cost.
const mostGrowth = 12

// Scaling compares a whole deployed swap of some Macs with that
// of ten times as many. Calls go through the wire protocols, as a Lambda's do.
func Scaling(ctx context.Context, macs int) ([]Figure, error) {
	// How much garbage a step's heap holds depends on this, which make sets for the compiler's sake.
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	var meters [2]*meter
	var describes [2]float64
	for n, size := range []int{macs, 10 * macs} {
		w, options := Workload{Macs: size, Change: Swappable}, cli.SimOptions(1)
		meters[n] = newMeter(options.Product)
		options.Product = meters[n]
		line := fmt.Sprintf("refresh %s --image %s --detach", groupName, newImage)
		run, err := w.play(ctx, w.asGroup(false)+"engine: aws\n"+step(line), options)
		if err != nil {
			return nil, err
		}
		if meters[n].charge(&meters[n].simulator); run.Status != "succeeded" || run.Swapped != size {
			return nil, fmt.Errorf("the refresh of %d Macs %s, with %d swapped", size, run.Status, run.Swapped)
		}
		for action, calls := range run.Calls {
			if strings.HasPrefix(action, "Describe") {
				describes[n] += float64(calls) / run.Minutes
			}
		}
	}
	small, large, from := meters[0], meters[1], fmt.Sprintf(", %d to %d Macs", macs, 10*macs)
	ratio := func(name string, small, large, most float64) Figure {
		return Figure{name + from, rounded(large/small, 1), most, "×"}
	}
	return []Figure{
		ratio("CPU time of a whole swap", (small.steps.cpu + small.simulator.cpu).Seconds(), (large.steps.cpu + large.simulator.cpu).Seconds(), mostGrowth),
		ratio("CPU time of the steps", small.steps.cpu.Seconds(), large.steps.cpu.Seconds(), mostGrowth),
		ratio("Memory allocated by the steps", float64(small.steps.allocated), float64(large.steps.allocated), mostGrowth),
		ratio("CPU time of the simulator", small.simulator.cpu.Seconds(), large.simulator.cpu.Seconds(), mostGrowth),
		ratio("Memory allocated by the simulator", float64(small.simulator.allocated), float64(large.simulator.allocated), mostGrowth),
		// Hosts come 500 to a page, so 1,000 have twice the pages of 100.
		ratio(fmt.Sprintf("Describe calls a minute (%.0f at first)", describes[0]), describes[0], describes[1], 2),
		{fmt.Sprintf("Heap growth in one step, %d Macs", 10*macs), rounded(float64(large.largestStep)/(1<<20), 1), 128, "MiB"},
	}, nil
}

// Planning compares the CPU time of a plan for some Macs with that for ten times as many.
func Planning(ctx context.Context, macs int) ([]Figure, error) {
	var took [2]float64
	for n, size := range []int{macs, 10 * macs} {
		w, before := Workload{Macs: size, Change: Swappable}, cpuTime()
		run, err := w.play(ctx, w.asGroup(false)+step("plan refresh "+groupName+" --image "+newImage), sim.Options{Product: cli.Product{}})
		if err != nil {
			return nil, err
		}
		if took[n] = (cpuTime() - before).Seconds(); run.Status != "succeeded" {
			return nil, fmt.Errorf("the plan for %d Macs failed: %s", size, run.Commands[0].Stderr)
		}
	}
	return []Figure{{fmt.Sprintf("CPU time of a plan, %d to %d Macs", macs, 10*macs), rounded(took[1]/took[0], 1), mostGrowth, "×"}}, nil
}
