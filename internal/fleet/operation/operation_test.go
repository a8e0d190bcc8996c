package operation_test

import (
	"testing"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/wait"
)

var now = time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)

func TestOnlyAKnownKindHasAStateMachine(t *testing.T) {
	for kind, want := range map[operation.Kind]string{"wait": "wait-for-host", "park": "relaunch", "refresh": "refresh", "lifecycle": "lifecycle", "reset": "relaunch", "clone": "", "": ""} {
		if got := kind.Machine(); got != want {
			t.Errorf("%q: got %q", kind, got)
		}
	}
}

func TestABreakdownFirstWindsDownAndThenGivesUp(t *testing.T) {
	first, second := fleet.Errorf(fleet.Denied, "First."), fleet.Errorf(fleet.Failed, "Second.")
	for _, c := range []struct {
		phase, want operation.Phase
		reasons     []*fleet.Error
	}{
		{operation.PhaseSwap, operation.PhaseSwap, []*fleet.Error{first}},
		{operation.PhaseSwap, operation.PhaseFinish, []*fleet.Error{first, second}},
		{operation.PhaseCheck, operation.PhaseFinish, []*fleet.Error{first}},
	} {
		op := &wait.Operation{Header: operation.Header{Phase: c.phase}}
		for _, reason := range c.reasons {
			operation.BreakDown(op, reason, now)
		}
		if op.Phase != c.want || op.WindDown != first {
			t.Errorf("after %d in %s: in %s, for %v", len(c.reasons), c.phase, op.Phase, op.WindDown)
		}
	}
}

func TestOnlyWhatWasConfirmedIsDone(t *testing.T) {
	for _, c := range []struct {
		kind               operation.Kind
		confirmed, planned fleet.Strategy
		want               bool
	}{
		{operation.KindRelaunch, "", fleet.Replace, true},
		{operation.KindRelaunch, fleet.Swap, fleet.Swap, true},
		{operation.KindRelaunch, fleet.Swap, fleet.Replace, false},
		{operation.KindRefresh, fleet.Surge, fleet.Replace, true},
		{operation.KindRefresh, fleet.Swap, fleet.Surge, false},
	} {
		if err := (&operation.Header{Kind: c.kind, Confirmed: c.confirmed}).AsConfirmed(c.planned, "of a change"); (err == nil) != c.want {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestALongLogKeepsItsEndAndItsCount(t *testing.T) {
	var op operation.Header
	for n := range 1000 {
		op.Say(now, "%d", n)
	}
	if news := op.LogSince(998); len(op.Log) != 300 || len(news) != 2 || news[1].Text != "999" || len(op.LogSince(0)) != 300 {
		t.Errorf("%d entries are kept, and the news is %v", len(op.Log), news)
	}
}
