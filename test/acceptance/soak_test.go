//go:build soak

package acceptance_test

import (
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/scenario"
)

// faultsIn counts what a run has met, by kind. A step that had no effect does not count.
func faultsIn(result *sim.Result) map[string]int {
	faults := map[string]int{
		"throttles": result.Faults.Throttle, "lost replies": result.Faults.LoseReply, "crashes": result.Faults.Crash,
		"host failures": result.Outside[scenario.FailHost] + result.Outside[scenario.DegradeHost],
	}
	for _, change := range []scenario.Action{scenario.Terminate, scenario.Stop, scenario.Hang, scenario.AgentExits, scenario.SetDesired} {
		faults["outside changes"] += result.Outside[change]
	}
	if result.Stack != nil {
		faults["lost events"], faults["doubled events"] = result.Stack.DroppedEvents, result.Stack.DuplicatedEvents
	}
	return faults
}

// surviveUntil plays the random scenario of each seed in turn, until there have been so many faults of each kind, or 20 have failed.
func surviveUntil(t *testing.T, least map[string]int, random func(seed uint64) string) {
	var (
		mu        sync.Mutex
		faults    = map[string]int{}
		scenarios uint64
		failed    int
	)
	next := func(passed bool, met map[string]int) (seed uint64, more bool) {
		mu.Lock()
		defer mu.Unlock()
		for kind, n := range met {
			faults[kind] += n
		}
		if !passed {
			failed++
		}
		for kind, n := range least {
			if faults[kind] < n && failed < 20 {
				scenarios++
				return scenarios, true
			}
		}
		return 0, false
	}
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for seed, more := next(true, nil); more; {
				var met map[string]int
				passed := t.Run(fmt.Sprint(seed), func(t *testing.T) { met = faultsIn(survive(t, random(seed), seed)) })
				seed, more = next(passed, met)
			}
		})
	}
	workers.Wait()
	t.Logf("%d scenarios, with the faults %v", scenarios, faults)
}

func TestAMillionFailedCalls(t *testing.T) {
	surviveUntil(t, map[string]int{"throttles": 650_000, "lost replies": 350_000}, smallChaos)
}

func TestTenThousandOfEachHardFault(t *testing.T) {
	surviveUntil(t, map[string]int{"crashes": 10_000, "lost events": 10_000, "host failures": 10_000, "outside changes": 10_000}, fleetChaos)
}

func TestLongScenariosOnTheDeployedStack(t *testing.T) {
	t.Parallel()
	for _, file := range onBoth(t) {
		if file.matches(longOnTheStack...) {
			file.eachSeed(t, 1, checkOnTheStack)
		}
	}
}

func TestADeployedRefreshOf500MacsStaysWithinTheLimitsOfAnExecution(t *testing.T) { // W1
	t.Parallel()
	options := cli.SimOptions(1)
	// Days of describing 500 Macs are mostly XML, on which no limit of an execution depends.
	options.Quick = true
	result := play(t, parse(t, `name: five-hundred
engine: aws
`+unswappableImages+`groups: [{name: ci, image: `+oldImage+`, size: 500, tags: {"macwarden:managed": "true"}}]
steps: [{at: 0m, run: refresh ci --image `+newImage+` --min-healthy 96 --detach}]
expect:
  status: succeeded
  minutes: {min: 2880}
  minInService: 480
  onImage.`+newImage+`: 500
  stack.largestHistory: {max: 18000}
  stack.largestPayload: {max: 16384}`), options)
	t.Logf("%.0f minutes, %d executions, at most %d events and %d bytes", result.Minutes, result.Stack.Executions, result.Stack.LargestHistory, result.Stack.LargestPayload)
}
