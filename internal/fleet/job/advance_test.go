package job_test

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

var now = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)

func TestWhatAJobDecides(t *testing.T) {
	cancelled := fleet.Errorf(fleet.Cancelled, "It was cancelled.")
	for name, c := range map[string]struct {
		phase    operation.Phase
		after    time.Duration
		windDown *fleet.Error
		change   func(*job.Job, *fleet.Instance, *fleet.Health)
		want     string
	}{
		"a drain is sent":                {phase: operation.PhaseDrain, want: "action.RunDocument in Drain"},
		"a dead Mac is not drained":      {phase: operation.PhaseDrain, change: func(_ *job.Job, _ *fleet.Instance, h *fleet.Health) { *h = fleet.Impaired }, want: "nothing in Tidy"},
		"a swap is begun":                {phase: operation.PhaseSwap, want: "action.ReplaceRoot in Swap"},
		"but not in a wind-down":         {phase: operation.PhaseSwap, windDown: cancelled, want: "nothing in Tidy: Cancelled"},
		"someone else has terminated it": {phase: operation.PhaseSwap, change: func(_ *job.Job, i *fleet.Instance, _ *fleet.Health) { i.State = fleet.ShuttingDown }, want: "nothing in Tidy: NotFound"},
		"disks are kept first":           {phase: operation.PhaseTerminate, change: func(_ *job.Job, i *fleet.Instance, _ *fleet.Health) { i.Root.DeleteOnTermination = true }, want: "action.SetVolumeFlags in Terminate"},
		"then it is terminated":          {phase: operation.PhaseTerminate, want: "action.TerminateInstance in Terminate"},
		"a healthy Mac is in service":    {phase: operation.PhaseHealth, want: "nothing in Tidy"},
		"an ok from before a swap":       {phase: operation.PhaseHealth, change: func(j *job.Job, _ *fleet.Instance, _ *fleet.Health) { j.Doubt.Until = now.Add(time.Minute) }, want: "a wait in WaitUntilHealthy"},
		"a boot that takes too long":     {phase: operation.PhaseHealth, after: time.Hour, change: func(_ *job.Job, _ *fleet.Instance, h *fleet.Health) { *h = fleet.Initializing }, want: "nothing in RollBack: Unhealthy"},
		"a SIP task stops the clock":     {phase: operation.PhaseHealth, after: time.Hour, change: func(_ *job.Job, _ *fleet.Instance, h *fleet.Health) { *h = fleet.Modifying }, want: "a wait in WaitUntilHealthy"},
		"no host without consent":        {phase: operation.PhaseAllocate, change: func(j *job.Job, _ *fleet.Instance, _ *fleet.Health) { j.Search.Purchase.Consent = 0 }, want: "nothing in Tidy"},
		"one host with it":               {phase: operation.PhaseAllocate, want: "action.BuyHost in AllocateHost"},
	} {
		instance, health := fleet.Instance{ID: "i-1", State: fleet.Running, Root: fleet.Attachment{Volume: "vol-1"}}, fleet.Passing
		j := &job.Job{Old: fleet.Spec{Instance: instance}, Current: "i-1", Leaving: "i-1", Route: []operation.Phase{c.phase, operation.PhaseTidy}, Since: now, Swap: &job.RootSwap{}}
		j.Documents.Drain, j.Search.Purchase = "drain", capacity.Purchase{Consent: 1, Zones: []string{"us-east-1a"}}
		if c.change != nil {
			c.change(j, &instance, &health)
		}
		seen := fleet.Observation{Instances: map[fleet.InstanceID]fleet.Instance{"i-1": instance}, Health: map[fleet.InstanceID]fleet.Health{"i-1": health}}
		decision, got := job.Advance(j, seen, fleet.LocalTiming, c.windDown, now.Add(c.after)), "nothing"
		if decision.Do != nil {
			got = fmt.Sprintf("%T", decision.Do)
		} else if decision.Waits() {
			got = "a wait"
		}
		got += " in " + string(j.Phase())
		if reason := cmp.Or(j.Cause, j.Failure); reason != nil {
			got += ": " + string(reason.Code)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestACallThatGotNoAnswerIsRepeatedWithItsToken(t *testing.T) {
	j := &job.Job{Operation: "7f3k2m", Route: []operation.Phase{operation.PhaseLaunch, operation.PhaseTidy}}
	launch := func() (string, action.Decision) {
		decision := job.Advance(j, fleet.Observation{}, fleet.LocalTiming, nil, now)
		return decision.Do.(action.RunInstance).Token, decision
	}
	j.Old.Settings.Key = "deleted"
	first, _ := launch()
	second, decision := launch()
	decision.Then(action.Outcome{Refusal: &fleet.Refusal{Kind: fleet.KeyGone}})
	if third, _ := launch(); first != second || third == first {
		t.Errorf("the tokens are %s, %s, and after a refusal %s", first, second, third)
	}
}

func TestAMacIsNotDrainedByACommandThatDidNotReachIt(t *testing.T) {
	for refusal, want := range map[*fleet.Refusal]bool{nil: true, {Kind: fleet.NoAgent}: false} {
		j := &job.Job{Current: "i-1", Route: []operation.Phase{operation.PhaseDrain, operation.PhaseTidy}, Since: now}
		j.Documents.Drain = "drain"
		decision := job.Advance(j, fleet.Observation{}, fleet.LocalTiming, nil, now)
		if !j.Drained {
			t.Error("the record that is stored before the call does not say that the Mac may be drained")
		}
		decision.Then(action.Outcome{Refusal: refusal})
		if job.Advance(j, fleet.Observation{}, fleet.LocalTiming, nil, now); j.Drained != want {
			t.Errorf("after the refusal %v, drained is %t", refusal, j.Drained)
		}
	}
}
