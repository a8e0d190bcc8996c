package bench

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestTheLimitAgreesWithSumsDoneByHand(t *testing.T) {
	const cycle = 10 + 110 + 3 + 12
	for w, want := range map[Workload][2]int{
		{Macs: 1, Change: Swappable}:               {15, 1},
		{Macs: 1, Change: Unswappable}:             {cycle, 1},
		{Macs: 1, Change: Unswappable, Spares: 1}:  {12, 1},
		{Macs: 200, Change: NewType}:               {12, 1},
		{Macs: 20, Change: Swappable}:              {10 * 15, 10},
		{Macs: 20, Change: Unswappable}:            {10 * cycle, 10},
		{Macs: 20, Change: Unswappable, Spares: 2}: {5 * cycle, 5}, // 2 places do 5 each; the spares' 2 do 4 each, by 12 + 4 cycles
		{Macs: 20, Change: Swappable, Spares: 2}:   {5 * 15, 5},
	} {
		if limit, rounds := w.Limit(); limit != time.Duration(want[0])*time.Minute || rounds != want[1] {
			t.Errorf("%s: %v in %d rounds, want %d minutes in %d", w, limit, rounds, want[0], want[1])
		}
	}
}

func wantNoMisses(t *testing.T, results []Result, figures []Figure, err error) {
	t.Helper()
	if misses := Misses(results, figures); err != nil || len(misses) > 0 || len(results)+len(figures) == 0 {
		t.Errorf("%v\n%s", err, strings.Join(misses, "\n"))
	}
}

// raceAll also checks that the others are given a fair run: each gets done, and keeps the floor.
func raceAll(t *testing.T, workloads []Workload) {
	for _, w := range workloads {
		t.Run(w.String(), func(t *testing.T) {
			t.Parallel()
			for _, c := range w.Contenders() {
				result, err := Race(t.Context(), w, c)
				if wantNoMisses(t, []Result{result}, nil, err); !result.Done || result.MinInService < result.Floor {
					t.Errorf("%s: %s, with %d in service at the lowest", c, result.Outcome, result.MinInService)
				}
			}
		})
	}
}

func TestSmallFleetsAreChangedNearTheLimit(t *testing.T) {
	t.Parallel()
	raceAll(t, []Workload{{Macs: 1, Change: Unswappable, Seed: 1}, {Macs: 4, Change: Swappable, Spares: 1, Seed: 1}, {Macs: 4, Change: NewType, Seed: 1}})
}

func TestTheStackCostsLittle(t *testing.T) {
	t.Parallel()
	figures, err := Costs(t.Context())
	wantNoMisses(t, nil, figures, err)
	for _, f := range figures {
		if f.Value <= 0 {
			t.Errorf("%s was not measured", f.Name)
		}
	}
}

func TestALaunchFollowsItsHostClosely(t *testing.T) {
	t.Parallel()
	figures, err := Latencies(t.Context(), 1)
	wantNoMisses(t, nil, figures, err)
}

func TestEachKindOfMissIsReported(t *testing.T) {
	good := Result{Workload: Workload{Macs: 20, Change: Swappable}, Contender: Local, Done: true, Outcome: "done", Minutes: 164, MinInService: 18, Floor: 18}
	wantNoMisses(t, []Result{good}, []Figure{{"Cost", 2, 2, "USD"}}, nil)
	for want, spoil := range map[string]func(*Result){
		"allows 164.5":        func(r *Result) { r.Minutes = 165 },
		"allows 184.5":        func(r *Result) { r.Minutes, r.Contender = 185, Deployed },
		"the limit is wrong":  func(r *Result) { r.Minutes, r.Contender = 149, Script },
		"down to 17":          func(r *Result) { r.MinInService = 17 },
		"24 extra host-hours": func(r *Result) { r.ExtraHostHours = 24 },
		"failed at 3 of 20":   func(r *Result) { r.Done, r.Outcome = false, "failed at 3 of 20" },
		"A lock was left":     func(r *Result) { r.Violations = []string{"A lock was left."} },
	} {
		bad := good
		spoil(&bad)
		if misses := Misses([]Result{bad}, []Figure{{"Cost", 3, 2, "USD"}}); len(misses) != 2 || !strings.Contains(misses[0], want) || !strings.Contains(misses[1], "Cost: 3 USD") {
			t.Errorf("want %q and the cost in %q", want, misses)
		}
	}
}

func TestNoIncidentCostsMacwardenABuildOrAHost(t *testing.T) {
	t.Parallel()
	for _, incident := range Incidents {
		damage, err := Withstand(t.Context(), incident, Local, 1)
		if misses := DamageMisses([]Damage{damage}); err != nil || len(misses) > 0 {
			t.Errorf("%v %q", err, misses)
		}
	}
}

func TestTheIncidentsShowTheHarmThatRivalsDo(t *testing.T) {
	t.Parallel()
	unprotected, err := Withstand(t.Context(), UnprotectedBuilds, SwapScript, 1)
	if err != nil || unprotected.BuildsLost == 0 || unprotected.Changed != incidentMacs {
		t.Errorf("with no drain: %+v, %v", unprotected, err)
	}
	unprotected.Contender = Local
	if misses := DamageMisses([]Damage{unprotected}); len(misses) != 1 {
		t.Errorf("the same of macwarden gives the misses %q", misses)
	}
	if bought, err := Withstand(t.Context(), ProtectedBuilds, NativeAuto, 1); err != nil || bought.HostsBought != incidentMacs || bought.BuildsLost > 0 {
		t.Errorf("with auto-allocation: %+v, %v", bought, err)
	}
}

func TestASwapMakesNoMoreCallsThanTheNativeRefresh(t *testing.T) {
	t.Parallel()
	w := Workload{Macs: 20, Change: Swappable, Seed: 1}
	ours, err := Race(t.Context(), w, Local)
	native, nativeErr := Race(t.Context(), w, NativeFixed)
	deployed, deployedErr := Race(t.Context(), w, Deployed)
	wantNoMisses(t, []Result{ours, deployed, native}, nil, errors.Join(err, nativeErr, deployedErr))
	// The stack's calls to its own table take it over the native count.
	if over := OverNativeCalls([]Result{ours, deployed, native}); len(over) != 1 || !strings.HasPrefix(over[0], string(Deployed)) {
		t.Errorf("over the native count: %q", over)
	}
	ours.Calls, deployed.RateLimited = native.Calls+1, native.RateLimited+1
	for _, over := range []Result{ours, deployed} {
		if misses := Misses([]Result{over, native}, nil); len(misses) != 1 || !strings.Contains(misses[0], "API calls") {
			t.Errorf("%s: one call too many gives the misses %q", over.Contender, misses)
		}
	}
}
