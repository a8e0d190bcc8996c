// Command bench is make bench. It exits with 1 if macwarden misses a target.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/tools/internal/bench"
)

// A sheet is all that was measured.
type sheet struct {
	Simulated bool           `json:"simulated"`
	Results   []bench.Result `json:"results"`
	Figures   []bench.Figure `json:"figures"`
	incidentSheet
	capacitySheet
	Misses []string `json:"misses"`
	// OverNativeCalls fall short of a goal that cannot be met on every workload, and do not fail the run.
	OverNativeCalls []string `json:"overNativeCalls,omitempty"`
}

var allParts = []string{"incidents", "race", "latency", "cost", "scale", "plan", "capacity"}

// A request is what the flags ask for.
type request struct {
	parts, changes []string
	sizes          []int
	weeks          int
	seed           uint64
	poll           time.Duration
}

func main() {
	asJSON := pflag.Bool("json", false, "write one JSON document")
	var asked request
	pflag.IntSliceVar(&asked.sizes, "macs", []int{1, 20, 200}, "the fleet sizes to race on")
	pflag.Uint64Var(&asked.seed, "seed", 1, "draws the scrub times; with 0, each takes 110 minutes")
	pflag.StringSliceVar(&asked.parts, "only", allParts, "the parts to run")
	pflag.IntVar(&asked.weeks, "weeks", 4, "how long the capacity part's demand lasts")
	pflag.StringArrayVar(&asked.changes, "change", nil, `race on this change only: image, "image, no swap" or type; repeatable`)
	pflag.DurationVar(&asked.poll, "poll", 0, "macwarden's --poll in the race, in place of its default")
	pflag.Parse()

	s, err := asked.measure(context.Background())
	switch {
	case err != nil:
	case *asJSON:
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(s)
	default:
		s.show(report.Screen{Out: os.Stdout})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	if len(s.Misses) > 0 {
		os.Exit(1)
	}
}

func (r request) measure(ctx context.Context) (s sheet, err error) {
	s = sheet{Simulated: true, Results: []bench.Result{}, Figures: []bench.Figure{}}
	measures := map[string]func() ([]bench.Figure, error){
		"race": func() (_ []bench.Figure, err error) {
			s.Results, err = r.race(ctx)
			return nil, err
		},
		"incidents": func() ([]bench.Figure, error) { return nil, s.incidentSheet.measure(ctx, r.seed) },
		"capacity":  func() ([]bench.Figure, error) { return nil, s.capacitySheet.measure(ctx, r.weeks, r.seed) },
		"latency":   func() ([]bench.Figure, error) { return bench.Latencies(ctx, 3) },
		"cost":      func() ([]bench.Figure, error) { return bench.Costs(ctx) },
		"scale":     func() ([]bench.Figure, error) { return bench.Scaling(ctx, 100) },
		"plan":      func() ([]bench.Figure, error) { return bench.Planning(ctx, 20) },
	}
	if n := slices.IndexFunc(r.parts, func(part string) bool { return measures[part] == nil }); n >= 0 {
		return s, fmt.Errorf("--only takes %s, not %q", fleet.List(allParts), r.parts[n])
	}
	if slices.ContainsFunc(r.sizes, func(macs int) bool { return macs < 1 || macs > 1000 }) {
		return s, errors.New("--macs takes sizes from 1 to 1000")
	}
	if r.weeks < 1 || r.weeks > 8 {
		return s, errors.New("--weeks takes a number from 1 to 8")
	}
	// One after the other, since some parts measure the whole process.
	for _, part := range r.parts {
		began := time.Now()
		figures, err := measures[part]()
		if err != nil {
			return s, err
		}
		s.Figures = append(s.Figures, figures...)
		fmt.Fprintf(os.Stderr, "%s took %s\n", part, fleet.Span(time.Since(began)))
	}
	s.OverNativeCalls = bench.OverNativeCalls(s.Results)
	s.Misses = append(bench.Misses(s.Results, s.Figures), slices.Concat(bench.DamageMisses(s.Damages), s.misses())...)
	return s, nil
}

func (r request) race(ctx context.Context) ([]bench.Result, error) {
	var results []bench.Result
	for _, macs := range r.sizes {
		for _, w := range bench.Workloads(macs, r.seed) {
			w.Poll = r.poll
			for _, c := range w.Contenders() {
				if len(r.changes) == 0 || slices.Contains(r.changes, string(w.Change)) {
					results = append(results, bench.Result{Workload: w, Contender: c})
				}
			}
		}
	}
	if len(results) == 0 {
		return nil, fmt.Errorf("there is no workload with the change %q", r.changes)
	}
	return results, onEachCore(len(results), func(n int) (err error) {
		if results[n].Contender == bench.Terraform {
			fmt.Fprintln(os.Stderr, "racing on", results[n].Workload)
		}
		results[n], err = bench.Race(ctx, results[n].Workload, results[n].Contender)
		return err
	})
}

// onEachCore runs so many tasks, in order, as many at a time as there are cores.
func onEachCore(tasks int, run func(n int) error) error {
	failures, cores := make([]error, tasks), make(chan struct{}, runtime.GOMAXPROCS(0))
	var running sync.WaitGroup
	for n := range tasks {
		cores <- struct{}{}
		running.Go(func() {
			failures[n] = run(n)
			<-cores
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

func (s sheet) show(screen report.Screen) {
	screen.Say(report.Plain, "All figures are from a simulated AWS account; docs/benchmarks.md has its assumptions.")
	s.incidentSheet.show(screen)
	for rest := s.Results; len(rest) > 0; {
		workload := rest[:len(rest[0].Contenders())]
		rest = rest[len(workload):]
		var rows [][]report.Cell
		for _, r := range workload {
			rows = append(rows, report.Cells(string(r.Contender), r.Outcome, fmt.Sprintf("%.1f", r.Minutes), fmt.Sprintf("%.2f×", r.OverLimit), fmt.Sprint(r.MinInService),
				fmt.Sprintf("%.0f", r.MinutesOut), fmt.Sprint(r.ExtraHostHours), fmt.Sprint(r.Calls), fmt.Sprint(r.RateLimited), fmt.Sprint(r.Throttled), fmt.Sprintf("$%.3f", r.USD)))
		}
		screen.Say(report.Plain, "\n%s: the floor is %d, and the limit %.1f minutes", workload[0].Workload, workload[0].Floor, workload[0].LimitMinutes)
		screen.Table("  ", []string{"CONTENDER", "OUTCOME", "MINUTES", "OVER LIMIT", "LOWEST", "MINUTES OUT", "EXTRA HOST-HOURS", "API CALLS", "TO EC2 AND AUTO SCALING", "THROTTLED", "OWN USAGE"}, rows)
	}
	s.capacitySheet.show(screen)
	var rows [][]report.Cell
	for _, f := range s.Figures {
		rows = append(rows, report.Cells(f.Name, fmt.Sprint(f.Value, " ", f.Unit), fmt.Sprint(f.AtMost, " ", f.Unit)))
	}
	if screen.Say(report.Plain, ""); len(rows) > 0 {
		screen.Table("", []string{"MEASURE", "VALUE", "AT MOST"}, rows)
	}
	for _, over := range s.OverNativeCalls {
		screen.Say(report.Plain, "OVER THE GOAL  %s", over)
	}
	for _, miss := range s.Misses {
		screen.Say(report.Bad, "MISSED  %s", miss)
	}
	switch {
	case len(s.Misses) > 0:
	case len(s.OverNativeCalls) > 0:
		screen.Say(report.Good, "Every other target that was measured holds.")
	default:
		screen.Say(report.Good, "Every target that was measured holds.")
	}
}
