package report

import (
	"fmt"
	"strings"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
	"github.com/macwarden/macwarden/internal/wording"
)

// Outcome says how an operation that has not failed has ended, or that it goes on.
func (s Screen) Outcome(summary operation.Summary) {
	switch {
	case summary.AwaitedApproval() != nil:
		approve, undo := summary.HowToAnswer()
		s.Say(Caution, "Operation %s has waited for approval since %s.", summary.ID, fleet.Moment(summary.AwaitedApproval().Since))
		s.Say(Plain, "%s\n%s", wording.Text(approve), wording.Text(undo))
		return
	case summary.Status == operation.StatusRunning:
		s.Say(Plain, "Operation %s is running. Follow it with: macwarden ops show %[1]s --follow", summary.ID)
		return
	case summary.Kind == operation.KindWait:
		var rows [][]Cell
		for _, host := range summary.Hosts {
			rows = append(rows, []Cell{{Text: string(host.ID)}, ReadinessCell(host.Readiness)})
		}
		s.Table("", nil, rows)
	case summary.Outcome != "":
		s.Say(Good, "Done in %s. %s", fleet.Span(summary.Ended.Sub(summary.Started)), summary.Outcome)
	}
	s.Leftovers(summary)
}

// Leftovers says what an operation has left that costs money or needs a look.
func (s Screen) Leftovers(summary operation.Summary) {
	for _, warning := range summary.Warnings {
		s.Say(Caution, "%s", warning)
	}
	if summary.KeptRoot != "" && !summary.Resumable {
		s.Say(Plain, "The old root volume is kept. To delete it: macwarden roots delete %s", summary.KeptRoot)
	}
	if len(summary.IdleHosts) > 0 {
		s.Say(Plain, "Left empty, and billed once scrubbed: %s. To let go: macwarden hosts release %s --when-allowed", fleet.List(summary.IdleHosts), strings.Join(fleet.Strings(summary.IdleHosts), " "))
	}
}

// ReadinessCell shows a readiness.
func ReadinessCell(readiness fleet.Readiness) Cell {
	tones := map[fleet.Readiness]Tone{fleet.Ready: Good, fleet.Scrubbing: Caution, fleet.Settling: Caution, fleet.Unavailable: Bad, fleet.Broken: Bad, fleet.Released: Faint}
	return Cell{string(readiness), tones[readiness]}
}

// StatusCell shows an operation's status.
func StatusCell(v client.View) Cell {
	switch {
	case v.Interrupted:
		return Cell{Text: "interrupted", Tone: Caution}
	case v.Resumable:
		return Cell{Text: string(v.Status) + ", resumable", Tone: Bad}
	case v.Status == operation.StatusFailed:
		return Cell{Text: string(v.Status), Tone: Bad}
	}
	return Cell{Text: string(v.Status)}
}

// Operation shows an operation and its log.
func (s Screen) Operation(v client.View) {
	s.Say(Strong, "Operation %s: %s of %s in %s, begun %s", v.ID, v.Kind, v.Target, v.Region, fleet.Moment(v.Started))
	if v.Trigger != "" {
		s.Say(Plain, "Begun automatically, because %s.", v.Trigger)
	}
	if v.Trigger == "" && v.StartedBy != "" {
		s.Say(Plain, "Started by %s.", v.StartedBy)
	}
	for _, entry := range v.Log {
		s.LogLine(entry.At.Sub(v.Started), entry.Text)
	}
	if v.Status == operation.StatusRunning && !v.Interrupted {
		s.Say(Strong, "%s.", fleet.Capital(progressOf(v)))
	}
	switch {
	case v.Interrupted:
		s.Say(Caution, "It was interrupted while %s. Continue with: macwarden ops resume %s", v.Phase.Activity(), v.ID)
	case v.Error != nil:
		s.Say(Bad, "%s: %s", v.Error.Code, v.Error.Message)
		s.Leftovers(v.Summary)
	default:
		s.Outcome(v.Summary)
	}
}

// rolloutProgress words how far a rollout has come.
func rolloutProgress(summary operation.Summary) string {
	r := summary.Refresh
	switch done := fmt.Sprintf("%d of %d done", r.Total-r.Remaining, r.Total); {
	case r.Approval != nil:
		return done + ", waiting for approval"
	case r.Stage == string(operation.PhaseRollBack):
		return fmt.Sprintf("rolling back, %d to go", r.Remaining)
	case r.Stage == string(rollout.StageCanary):
		return done + ", changing the canary"
	case r.Stage == string(rollout.StageBake):
		return done + ", baking"
	case r.Stage == string(rollout.StageCheckpoint):
		return done + ", at a checkpoint"
	default:
		return done
	}
}

// progressOf words how far a running operation has come, and when it should end.
func progressOf(v client.View) string {
	text := v.Phase.Activity()
	if v.Refresh != nil {
		text = rolloutProgress(v.Summary)
	}
	switch {
	case v.Interrupted:
		return text + "; interrupted"
	case v.ExpectedEnd.IsZero():
		return text
	case v.AwaitedApproval() != nil:
		return text + "; if approved now, it ends at about " + fleet.Moment(v.ExpectedEnd)
	}
	return text + "; expected to end at " + fleet.Moment(v.ExpectedEnd)
}
