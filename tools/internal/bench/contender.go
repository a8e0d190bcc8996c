package bench

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/timeline"
)

// A Contender is a way to carry out a workload.
type Contender string

// The contenders.
const (
	Terraform   Contender = "terraform apply every 30m"
	Script      Contender = "script, retry every 1m"
	NativeFixed Contender = "native refresh, fixed hosts"
	NativeAuto  Contender = "native refresh, auto-allocation"
	SwapScript  Contender = "script that swaps"
	NativeSwap  Contender = "native refresh that swaps"
	Local       Contender = "macwarden, local"
	Deployed    Contender = "macwarden, deployed"
)

// Contenders lists those that can carry the workload out.
func (w Workload) Contenders() []Contender {
	if w.Change == Swappable {
		return []Contender{Terraform, Script, SwapScript, NativeFixed, NativeAuto, NativeSwap, Local, Deployed}
	}
	return []Contender{Terraform, Script, NativeFixed, NativeAuto, Local, Deployed}
}

func (c Contender) ours() bool { return c == Local || c == Deployed }

// A Result is how one contender did on one workload, as the account saw it.
type Result struct {
	Workload
	Contender Contender `json:"contender"`
	// Done is whether every Mac ended in service, changed. Outcome says so in words.
	Done    bool   `json:"done"`
	Outcome string `json:"outcome"`
	// Minutes run until the last changed Mac serves and the last old one has stopped.
	Minutes      float64 `json:"minutes"`
	LimitMinutes float64 `json:"limitMinutes"`
	OverLimit    float64 `json:"overLimit"`
	MinInService int     `json:"minInService"`
	Floor        int     `json:"floor"`
	// MinutesOut are instance-minutes below the fleet's size.
	MinutesOut     float64 `json:"instanceMinutesOutOfService"`
	ExtraHostHours int     `json:"extraHostHours"`
	Calls          int     `json:"apiCalls"`
	// RateLimited are those of the calls that went to EC2 or Auto Scaling, whose limits the whole account shares. Throttled exceeded one.
	RateLimited int     `json:"rateLimitedCalls"`
	Throttled   int     `json:"throttledCalls"`
	USD         float64 `json:"ownUsageUsd"`
	// Violations are the audit's, for macwarden only: the others make no promises.
	Violations []string `json:"violations,omitempty"`
}

// A rival is a contender that runs in the place of macwarden's command.
type rival struct {
	sim.Product
	do func(context.Context, sim.Process) error
	// failure is a call that went wrong in a way that its model does not provide for.
	failure error
}

func (r *rival) Command(ctx context.Context, process sim.Process, _ []string) int {
	// It outwaits the rate limits (I5), as macwarden does.
	usual := process.AWS.Retryer
	process.AWS.Retryer = func() aws.Retryer { return retry.AddWithMaxAttempts(usual(), 25) }
	r.failure = r.do(ctx, process)
	return 0
}

// Race runs one contender on a workload.
func Race(ctx context.Context, w Workload, c Contender) (Result, error) {
	options, other, restarts := quick(w.Seed), &rival{}, 0
	var text string
	switch c {
	case Local, Deployed:
		text = w.forMacwarden(c == Deployed)
	case NativeFixed, NativeAuto:
		text, options.Product = w.asGroup(c == NativeAuto)+step("native"), other
		other.do = func(ctx context.Context, process sim.Process) (err error) {
			restarts, err = w.refreshNatively(ctx, process, c == NativeAuto)
			return err
		}
	case NativeSwap:
		// AWS does not say that this works on Dedicated Hosts (G5).
		text = "assume: {nativeSwapOnHosts: true}\n" + strings.Replace(w.asGroup(false), "[{", `[{source: images, version: "1", `, 1) + step("native")
		options.Product, other.do = other, func(ctx context.Context, process sim.Process) (err error) {
			restarts, err = keepRefreshing(ctx, process, nativeSwap())
			return err
		}
	case SwapScript:
		text, options.Product, other.do = w.asInstances("")+step("swap"), other, w.swapInTurn
	case Terraform, Script:
		text, options.Product = w.asInstances("")+step("retry"), other
		other.do = func(ctx context.Context, process sim.Process) error { return w.retry(ctx, process, c) }
	}
	run, err := w.play(ctx, text, options)
	if err == nil {
		err = other.failure
	}
	if err != nil {
		return Result{}, fmt.Errorf("%s on %s: %w", c, w, err)
	}
	result := w.judge(c, run)
	if restarts > 0 {
		result.Outcome += fmt.Sprintf(", restarted %d×", restarts)
	}
	return result, nil
}

// forMacwarden gives it its best settings, as the others get theirs.
func (w Workload) forMacwarden(deployed bool) string {
	text, line := w.asGroup(false), fmt.Sprint("refresh ", groupName, " --use-spares --min-healthy ", minHealthy)
	if w.Macs == 1 {
		if text, line = w.asInstances(""), "relaunch "+instanceID(0); w.Spares > 0 || w.Change == NewType {
			line += " --strategy surge"
		}
	}
	if w.Change == NewType {
		line += fmt.Sprint(" --type ", newType, " --max-new-hosts ", w.Macs)
	} else {
		line += " --image " + newImage
	}
	if w.Poll > 0 {
		line += fmt.Sprint(" --poll ", w.Poll)
	}
	if deployed {
		// A command that followed the operation would add its own calls.
		text, line = text+"engine: aws\n", line+" --detach"
	}
	return text + step(line)
}

func (w Workload) judge(c Contender, run *sim.Result) Result {
	chart := timeline.OfSimulation(run.Timeline, w.floor(), 0)
	took := chart.Capacity[len(chart.Capacity)-1].At
	limit, _ := w.Limit()
	image, instanceType := w.target()
	changed := min(run.OnImage[image], run.OnType[instanceType])
	result := Result{
		Workload: w, Contender: c, Done: changed == w.Macs && chart.Capacity[len(chart.Capacity)-1].InService == w.Macs, Outcome: "done",
		Minutes: rounded(took.Minutes(), 2), LimitMinutes: rounded(limit.Minutes(), 2), OverLimit: rounded(float64(took)/float64(limit), 3),
		MinInService: run.MinInService, Floor: w.floor(), MinutesOut: rounded(chart.Shortfall().Minutes(), 0), ExtraHostHours: 24 * run.HostsAllocated,
		RateLimited: run.RateLimited, Throttled: run.Throttled,
	}
	if !result.Done {
		result.Outcome = fmt.Sprintf("failed at %d of %d", changed, w.Macs)
	}
	for _, n := range run.Calls {
		result.Calls += n
	}
	if c.ours() {
		result.Violations = run.Violations
	}
	if run.Stack != nil {
		result.USD = rounded(cost(*run.Stack), 4)
	}
	return result
}

func rounded(value float64, places int) float64 {
	return math.Round(value*math.Pow10(places)) / math.Pow10(places)
}

func duration(minutes float64) time.Duration { return time.Duration(minutes * float64(time.Minute)) }
