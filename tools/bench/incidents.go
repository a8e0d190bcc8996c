package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/tools/internal/bench"
)

// An incidentSheet is the part that is about changes which do not go smoothly.
type incidentSheet struct {
	Damages []bench.Damage `json:"incidents,omitempty"`
}

func (s *incidentSheet) measure(ctx context.Context, seed uint64) error {
	contenders := len(bench.IncidentContenders)
	s.Damages = make([]bench.Damage, len(bench.Incidents)*contenders)
	return onEachCore(len(s.Damages), func(n int) (err error) {
		s.Damages[n], err = bench.Withstand(ctx, bench.Incidents[n/contenders], bench.IncidentContenders[n%contenders], seed)
		return err
	})
}

func (s *incidentSheet) show(screen report.Screen) {
	for incident := range slices.Chunk(s.Damages, len(bench.IncidentContenders)) {
		var rows [][]report.Cell
		for _, d := range incident {
			minutes := ""
			if d.Changed > 0 {
				minutes = fmt.Sprint(d.Minutes)
			}
			rows = append(rows, report.Cells(string(d.Contender), fmt.Sprint(d.InService, " of ", d.Wanted), fmt.Sprint(d.Changed), minutes,
				fmt.Sprint(d.BuildsLost), fmt.Sprint(d.MinutesBelowFloor), fmt.Sprint(d.HostsBought)))
		}
		screen.Say(report.Plain, "\nA new image on 20 Macs, with %s", incident[0].Incident)
		screen.Table("  ", []string{"CONTENDER", "IN SERVICE", "CHANGED", "MINUTES", "BUILDS LOST", "MINUTES BELOW FLOOR", "HOSTS BOUGHT"}, rows)
	}
}
