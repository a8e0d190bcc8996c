package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
	"github.com/macwarden/macwarden/internal/sim/account"
	"github.com/macwarden/macwarden/internal/sim/scenario"
	"github.com/macwarden/macwarden/internal/sim/snapshot"
	"github.com/macwarden/macwarden/internal/sim/timeline"
)

// A setting is an account, and how to simulate it.
type setting struct {
	Copy   account.Copy
	Config config.Config
	// Deployed rehearses on the stack instead of the local engine.
	Deployed bool
	// Start is when the copy was taken.
	Start time.Time
	// Scrubs were seen on the present type, and Starts on the type that is wanted.
	Scrubs, Starts fleet.Measurements
	// DrainTakes is how long a drain document runs, and Alarms are taken to stay OK.
	DrainTakes time.Duration
	Alarms     []string
}

func (s setting) scenario() *scenario.Scenario {
	world := scenario.Defaults()
	world.Name, world.Alarms, world.Steps = "the copy", s.Alarms, []scenario.Step{{Run: "rehearsal", Times: 1}}
	// What the stack may use names the real account, and is for its checks.
	world.Config, world.Config.Allow = s.Config, config.Allow{}
	world.EncryptionByDefault = s.Copy.EncryptsByDefault
	if s.Deployed {
		world.Engine = scenario.AWS
	}
	for _, name := range s.Copy.Zones() {
		zone := scenario.Zone{Name: name}
		if s.Copy.Offerings != nil {
			zone.Offers = []string{}
		}
		for _, offering := range s.Copy.Offerings {
			if aws.ToString(offering.Location) == name {
				zone.Offers = append(zone.Offers, string(offering.InstanceType))
			}
		}
		world.Zones = append(world.Zones, zone)
	}
	if len(world.Zones) == 0 {
		world.Zones = []scenario.Zone{{Name: "us-east-1a"}}
	}
	if len(s.Scrubs.Scrubs) > 0 {
		world.Timings.Scrub = new(scenario.Duration(fleet.Median(s.Scrubs.Scrubs)))
	}
	if len(s.Starts.Boots) > 0 {
		world.Timings.Boot = scenario.Duration(fleet.Median(s.Starts.Boots))
	}
	if len(s.Starts.Swaps) > 0 {
		world.Timings.Swap = scenario.Duration(fleet.Median(s.Starts.Swaps))
	}
	for _, name := range s.drainDocuments() {
		world.Documents = append(world.Documents, scenario.Document{Name: name, Takes: scenario.Duration(s.DrainTakes)})
	}
	return world
}

func (s setting) drainDocuments() []string {
	var names []string
	for _, instance := range s.Copy.Instances {
		names = append(names, snapshot.Tag(instance.Tags, fleet.TagDrain))
	}
	if group := s.Copy.Group; group != nil {
		for _, tag := range group.Tags {
			if aws.ToString(tag.Key) == fleet.TagDrain {
				names = append(names, aws.ToString(tag.Value))
			}
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}

// A request is a change to plan.
type request struct {
	setting
	// Draft has its timing. It is a refresh if the copy has a group.
	Draft operation.Operation
	// word is the front end's.
	word func(advice.Text) string
	// known is what the simulated engine is to know at first.
	known memory
	// HostPrice is that of the wanted type in USD an hour; 0 if it is not known.
	HostPrice func() float64
	// InitPrice is that of loading a GiB at the change's rate; 0 if it is not known.
	InitPrice float64
	// holds is set if the change waits for approval, which a rehearsal is given at once.
	holds    bool
	progress *Progress
	// everyPoll keeps a rehearsal from skipping any.
	everyPoll bool
}

// A rehearsal is one run of the workflow.
type rehearsal struct {
	Outcome
	op    operation.Operation
	chart timeline.Chart
}

func newSetting(taken *snapshot.Snapshot, now time.Time) setting {
	return setting{Copy: account.Copy{Snapshot: taken, ScrubbingFor: map[string]time.Duration{}}, Start: now.UTC().Round(0)}
}

func newRequest(draft operation.Operation, taken *snapshot.Snapshot, env client.Environment, options Options) request {
	r := request{setting: newSetting(taken, env.Clock.Now()), Draft: draft, word: env.Word}.varied()
	r.DrainTakes, r.progress = options.DrainTakes, cmp.Or(options.Progress, new(Progress))
	if policy := policyOf(r.Draft); policy != nil {
		if r.Alarms, r.holds = policy.Alarms, policy.Hold; r.holds {
			policy.Hold, policy.CheckpointDelay = false, 0
		}
	}
	return r
}

// varied is the request with a draft and a snapshot of its own, to be changed.
func (r request) varied() request {
	head := r.Draft.Head()
	fresh := operation.Header{Kind: head.Kind, Target: head.Target, Timing: head.Timing}
	r.Copy.Snapshot = new(*r.Copy.Snapshot)
	switch op := r.Draft.(type) {
	case *asg.Operation:
		r.Draft = &asg.Operation{Header: fresh, Refresh: &asg.Refresh{Request: op.Refresh.Request}}
	case *standalone.Operation:
		r.Draft = &standalone.Operation{Header: fresh, Standalone: &standalone.Rollout{Request: op.Standalone.Request}}
	case *relaunch.Operation:
		part := &relaunch.Relaunch{Request: op.Relaunch.Request}
		if op.Relaunch.UserData != nil {
			// All that matters is that it changes.
			part.UserData = new(fleet.Secret("other user data"))
		}
		r.Draft = &relaunch.Operation{Header: fresh, Relaunch: part}
	}
	return r
}

// size is how many instances the floor of a rollout is a part of.
func (r request) size(op operation.Operation) int {
	if macs := rolloutOf(op); macs != nil {
		return len(macs.Macs)
	}
	return int(aws.ToInt32(cmp.Or(r.Copy.Group, &astypes.AutoScalingGroup{}).DesiredCapacity))
}

// operate carries a draft out in the simulation, and returns its record.
func (r request) operate(ctx context.Context, c *client.Client, watch watcher) (operation.Operation, error) {
	// The chart comes from the account, and the log would be most of what each task reads and writes.
	c.Registry.LatestEntryOnly = true
	draft := r.varied().Draft
	if err := errors.Join(c.Registry.Identify(ctx, draft.Head()), r.known.copyTo(ctx, c.Store, c.Clock.Now())); err != nil {
		return nil, err
	}
	op, err := c.Run(ctx, draft, client.Options{Detach: c.Deployed(), Watch: func(operation.Operation) client.Progress { return watch }})
	// The record says when it ended, so nobody need follow the stack closely.
	for err == nil && op != nil && op.Head().Running() {
		if err = c.Clock.Sleep(ctx, 10*time.Minute); err == nil {
			op, err = c.Store.Operation(ctx, draft.Head().ID)
		}
		if op != nil {
			watch.Show(op)
		}
	}
	return op, err
}

func (r request) rehearse(ctx context.Context) (*rehearsal, error) {
	run := &rehearsal{}
	r.progress.begun.Add(1)
	defer r.progress.ended.Add(1)
	watch := watcher{Progress: r.progress}
	if r.maySkipPolls() {
		watch.clock = &skippingClock{poll: r.Draft.Head().Timing.Poll.D()}
	}
	result, err := r.enter(ctx, client.Auto, watch.clock, func(ctx context.Context, c *client.Client) (err error) {
		run.op, err = r.operate(ctx, c, watch)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case run.op == nil:
		return nil, fmt.Errorf("the %s does not come to an end", r.Draft.Head().Kind)
	case watch.clock != nil && run.op.Head().Error != nil && run.op.Summary().Strategy != "":
		// It may have met a timeout later than it would have.
		r.everyPoll = true
		return r.rehearse(ctx)
	}
	floor, took := 0, run.op.Head().Ended.Sub(r.Start)
	if policy := policyOf(run.op); policy != nil {
		floor = policy.Floor(r.size(run.op))
	}
	run.chart = timeline.OfSimulation(result.Timeline, floor, took.Truncate(time.Second)+time.Second)
	run.Outcome = Outcome{Strategy: run.op.Summary().Strategy, Error: run.op.Head().Error, MinInService: run.chart.Lowest()}
	if run.Error != nil {
		run.Error = fleet.Errorf(run.Error.Code, "%s", r.word(run.Error.Advice()))
	}
	if !run.Refused() {
		run.Minutes, run.Downtime, run.DowntimeMinutes = minutes(took), run.chart.Downtime() > 0, minutes(run.chart.Downtime())
		run.HostsAllocated, run.HostHours = result.HostsAllocated, result.HostsAllocated*int(fleet.MinimumAllocation.Hours())
	}
	return run, nil
}

// price looks the price up only for an outcome that spends.
func (r request) price(o *Outcome) {
	if o.HostHours > 0 {
		o.USD = math.Round(float64(o.HostHours)*r.HostPrice()*100) / 100
	}
}
