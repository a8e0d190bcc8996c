package report_test

import (
	"strings"
	"testing"
	"time"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
)

func shown(screen report.Screen) string {
	var out strings.Builder
	screen.Out = &out
	now := time.Now()
	job := &job.Job{Route: []operation.Phase{operation.PhaseHealth}, Since: now, Want: fleet.Build{Type: "mac2.metal"}}
	op := &relaunch.Operation{Header: operation.Header{Status: operation.StatusRunning, Phase: operation.PhaseHealth, Started: now.Add(-time.Hour)}, Relaunch: &relaunch.Relaunch{Job: job}}
	progress := report.NewProgress(screen, clock.Real{}, op)
	op.Say(now, "Launched \x1b[2Ja Mac.")
	progress.Show(op)
	progress.Show(op)
	progress.Close()
	return out.String()
}

func TestAPipeGetsEachLineOnceAndNothingElse(t *testing.T) {
	if got, want := shown(report.Screen{}), " 1:00:00  Launched \\x1b[2Ja Mac.\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATerminalGetsALiveLineThatIsErasedAtTheEnd(t *testing.T) {
	for _, colour := range []bool{false, true} {
		got := shown(report.Screen{Width: func() int { return 100 }, Colour: colour})
		if !strings.Contains(got, "waiting for status checks; expected to end in 12m") || !strings.HasSuffix(got, "\r\x1b[K") || strings.Contains(got, "\x1b[1m") != colour {
			t.Errorf("with colour %t: %q", colour, got)
		}
	}
	if got := shown(report.Screen{Width: func() int { return 20 }}); strings.Contains(got, "Healthy") {
		t.Errorf("the live line is wider than the terminal: %q", got)
	}
}

func TestCleanLeavesWritingAlone(t *testing.T) {
	if got, want := report.Clean("büro 東京\u202e\r\n"), `büro 東京\u202e\r\n`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
