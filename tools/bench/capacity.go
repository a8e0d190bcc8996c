package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/tools/internal/bench"
)

// leastGain is how many times the builds of terminating a reset has to give.
const leastGain = 2.5

// A capacitySheet is the part that is about sizing a fleet.
type capacitySheet struct {
	Sizings   []bench.Sizing   `json:"sizings,omitempty"`
	CleanMacs *bench.CleanMacs `json:"cleanMacs,omitempty"`
}

func (s *capacitySheet) measure(ctx context.Context, weeks int, seed uint64) error {
	demands, sizers := bench.Demands(weeks, seed), len(bench.Sizers)
	results := make([]bench.Sizing, len(demands)*sizers)
	err := onEachCore(len(results), func(n int) (err error) {
		if n%sizers == 0 {
			fmt.Fprintln(os.Stderr, "sizing for", demands[n/sizers])
		}
		results[n], err = bench.Size(ctx, demands[n/sizers], bench.Sizers[n%sizers])
		return err
	})
	clean, cleanErr := bench.MeasureCleanMacs(ctx, 2)
	if err := errors.Join(err, cleanErr); err != nil {
		return err
	}
	for ofOneDemand := range slices.Chunk(results, sizers) {
		s.Sizings = append(s.Sizings, bench.Complete(ofOneDemand)...)
	}
	s.CleanMacs = &clean
	return nil
}

func (s *capacitySheet) misses() []string {
	misses := bench.SizingMisses(s.Sizings)
	if clean := s.CleanMacs; clean != nil && clean.ByReset < leastGain*clean.ByTerminating {
		misses = append(misses, fmt.Sprintf("Resets give %v builds per host and day, which is less than %v times the %v of terminating.", clean.ByReset, leastGain, clean.ByTerminating))
	}
	return misses
}

func (s *capacitySheet) show(screen report.Screen) {
	for demand := range slices.Chunk(s.Sizings, len(bench.Sizers)+2) {
		var rows [][]report.Cell
		for _, r := range demand {
			row := report.Cells(string(r.Contender), fmt.Sprint(r.Hours), fmt.Sprintf("%.3f×", r.OverHindsight), fmt.Sprint(r.WaitP95, "m"), fmt.Sprint(r.Killed))
			if r.Contender == bench.Hindsight {
				row[3], row[4] = report.Cell{}, report.Cell{}
			}
			rows = append(rows, row)
		}
		ours := demand[0]
		screen.Say(report.Plain, "\n%s, %d weeks of synthetic demand", ours.Demand, ours.Weeks)
		screen.Table("  ", []string{"CONTENDER", "BILLED HOURS", "OVER HINDSIGHT", "P95 WAIT", "BUILDS KILLED"}, rows)
		screen.Say(report.Plain, "  macwarden is %.3f× a hindsight with its own waits. plan capacity's replay gives %v hours.", ours.OverEqualWaits, ours.ReplayHours)
	}
	if clean := s.CleanMacs; clean != nil {
		screen.Say(report.Plain, "\nClean Macs, in builds per host and day: %v by reset and %v by terminating, or %.1f×.", clean.ByReset, clean.ByTerminating, clean.ByReset/clean.ByTerminating)
	}
}
