package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

// Intent says what a planned job will do.
func (s Screen) Intent(op *fleet.Operation, job *fleet.Job, now time.Time) {
	old, want := job.Old, job.Want
	title := strings.ToUpper(string(op.Kind[:1])) + string(op.Kind[1:]) + " " + string(old.ID)
	if name := old.Tags["Name"]; name != "" {
		title += fmt.Sprintf(" %q", name)
	}
	s.Say(Strong, "%s, a %s in %s", title, old.Type, old.Placement.Zone)
	var rows [][]Cell
	add := func(label string, tone Tone, text string) {
		if text != "" {
			rows = append(rows, []Cell{{label, Faint}, {text, tone}})
		}
	}
	if want.Image != old.Image {
		add("Image", Plain, fmt.Sprintf("%s -> %s", old.Image, want.Image))
	}
	if want.Type != old.Type {
		add("Type", Plain, old.Type+" -> "+want.Type)
	}
	if job.Strategy != "" {
		add("Strategy", Plain, fmt.Sprintf("%s, because %s", job.Strategy, job.Because))
	}
	if job.MayReplace {
		add("If refused", Plain, "it is terminated and replaced instead (--strategy swap rules that out)")
	}
	took := fleet.Span(job.ExpectedEnd(op.Timing, now).Sub(now))
	switch {
	case job.Park:
		add("Downtime", Caution, "until it is started again; its disks are kept, and its host is released")
	case job.Strategy == fleet.Surge || !old.State.Up() || job.Strategy == "":
		add("Takes", Plain, "about "+took)
	default:
		add("Downtime", Caution, "about "+took)
	}
	if job.MayBuyHost() {
		add("Spends", Caution, "up to "+fleet.Count(job.Search.Purchase.Consent, "new host")+", billed for at least 24 hours")
	}
	add("Loses", Caution, strings.Join(job.Losses(), "; "))
	if job.Strategy != "" && job.WayBack() == "" && job.Strategy != fleet.Move {
		add("Rollback", Bad, "none: the old image can no longer be launched")
	}
	add("Rollback", Plain, job.WayBack())
	for _, warning := range job.Warnings {
		add("Note", Caution, warning)
	}
	s.Table("  ", nil, rows)
}

// Outcome says how an operation that has not failed has ended, or that it goes on.
func (s Screen) Outcome(summary fleet.Summary) {
	switch {
	case summary.Status == fleet.StatusRunning:
		s.Say(Plain, "Operation %s is running. Follow it with: macwarden ops show %[1]s --follow", summary.ID)
		return
	case summary.Kind == fleet.KindWait:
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
func (s Screen) Leftovers(summary fleet.Summary) {
	for _, warning := range summary.Warnings {
		s.Say(Caution, "%s", warning)
	}
	if summary.KeptRoot != "" && !summary.Resumable {
		s.Say(Plain, "The old root volume is kept. To delete it: %s", DeleteCommand(summary.KeptRoot, summary.Region))
	}
	if len(summary.IdleHosts) > 0 {
		s.Say(Plain, "Left empty, and billed once scrubbed: %s. To let go: macwarden hosts release %s --when-allowed", fleet.List(summary.IdleHosts), strings.Join(fleet.Strings(summary.IdleHosts), " "))
	}
}

// DeleteCommand deletes a kept root.
func DeleteCommand(volume fleet.VolumeID, region string) string {
	return fmt.Sprintf("aws ec2 delete-volume --region %s --volume-id %s", region, volume)
}

// ReadinessCell shows a readiness.
func ReadinessCell(readiness fleet.Readiness) Cell {
	tones := map[fleet.Readiness]Tone{fleet.Ready: Good, fleet.Scrubbing: Caution, fleet.Settling: Caution, fleet.Unavailable: Bad, fleet.Broken: Bad, fleet.Released: Faint}
	return Cell{string(readiness), tones[readiness]}
}
