package rollout_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

var now = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)

func TestARolloutGoesThroughItsGatesInOrder(t *testing.T) {
	const hour = fleet.Duration(time.Hour)
	for name, c := range map[string]struct {
		policy rollout.Policy
		want   string
	}{
		"no gates":                 {rollout.Policy{}, "Roll:10"},
		"a bake":                   {rollout.Policy{BakeTime: hour}, "Roll:10 Bake"},
		"a canary":                 {rollout.Policy{Canary: 2, BakeTime: hour}, "Canary:2 Bake Roll:10 Bake"},
		"a canary of all":          {rollout.Policy{Canary: 10}, "Canary:10 Roll:10"},
		"checkpoints, rounded up":  {rollout.Policy{Checkpoints: []int{25, 100}, CheckpointDelay: hour}, "Roll:3 Checkpoint Roll:10"},
		"a last checkpoint of 50%": {rollout.Policy{Canary: 1, Checkpoints: []int{50}, CheckpointDelay: hour}, "Canary:1 Roll:5"},
	} {
		progress, op, story := rollout.Progress{Total: 10}, &operation.Header{}, []string(nil)
		for gate := (rollout.Gate{}); !gate.Last; {
			gate = progress.NextGate(op, c.policy)
			story = append(story, fmt.Sprint(progress.Stage(c.policy), ":", min(gate.Quota, 10)))
			if !progress.Pass(op, gate, 0, now) {
				story = append(story, string(progress.Stage(c.policy)))
				if progress.Pass(op, gate, 0, now.Add(59*time.Minute)) || !progress.Pass(op, gate, 0, now.Add(time.Hour)) {
					t.Errorf("%s: the pause does not last an hour", name)
				}
			}
		}
		if got := strings.Join(story, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWhatATimeoutLeadsTo(t *testing.T) {
	earlier := fleet.Errorf(fleet.Unhealthy, "It did not boot.")
	for name, c := range map[string]struct {
		progress rollout.Progress
		code     fleet.Code
		workLeft bool
		want     string
	}{
		"work is left":          {rollout.Progress{}, fleet.HostTimeout, true, "over false, cause true, failure false, wound down false"},
		"every instance is new": {rollout.Progress{}, fleet.HostTimeout, false, "over true, cause true, failure false, wound down false"},
		"a host has failed":     {rollout.Progress{}, fleet.HostFailed, true, "over true, cause false, failure false, wound down true"},
		"in a rollback":         {rollout.Progress{Cause: earlier, Reversed: true}, fleet.HostTimeout, true, "over false, cause true, failure true, wound down false"},
		"already stopped":       {rollout.Progress{Cause: earlier}, fleet.HostTimeout, true, "over true, cause true, failure false, wound down false"},
	} {
		op := &operation.Header{}
		over := c.progress.TimeOut(op, rollout.Policy{}, fleet.Errorf(c.code, "It took too long."), c.workLeft, now)
		if got := fmt.Sprintf("over %t, cause %t, failure %t, wound down %t", over, c.progress.Cause != nil, c.progress.Failure != nil, op.WindDown != nil); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAFailedRolloutBeginsNothingUntilItIsReversed(t *testing.T) {
	progress, op := rollout.Progress{Total: 4}, &operation.Header{}
	progress.CheckAlarms(op, []string{"builds-failing"}, now)
	if gate := progress.NextGate(op, rollout.Policy{}); gate.Quota != 0 || progress.Halt(op).Code != fleet.Unhealthy {
		t.Errorf("after the alarm the gate is %+v", gate)
	}
	progress.Reverse(now)
	if gate := progress.NextGate(op, rollout.Policy{Canary: 1}); gate.Quota < 4 || gate.Pause != 0 || progress.Halt(op) != nil {
		t.Errorf("in the rollback the gate is %+v", gate)
	}
	if gate := progress.NextGate(op, rollout.Policy{NoRollback: true}); gate.Quota != 0 {
		t.Errorf("with no rollback the gate is %+v", gate)
	}
}
