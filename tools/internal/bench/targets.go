package bench

import (
	"fmt"
	"strings"
)

// A Figure is a measurement, and the most that it may be.
type Figure struct {
	Name   string  `json:"name"`
	Value  float64 `json:"value"`
	AtMost float64 `json:"atMost"`
	Unit   string  `json:"unit"`
}

// Misses says, in a sentence each, where macwarden falls short of its targets.
func Misses(results []Result, figures []Figure) []string {
	misses := []string{}
	for _, r := range results {
		limit, rounds := r.Limit()
		miss := func(format string, args ...any) {
			misses = append(misses, fmt.Sprintf("%s on %s: %s.", r.Contender, r.Workload, fmt.Sprintf(format, args...)))
		}
		// A second's grace is for the timeline's rounding.
		if r.Done && r.MinInService >= r.Floor && r.ExtraHostHours <= r.neededHostHours() && r.Minutes < limit.Minutes()-1.0/60 {
			miss("%.1f minutes is less than the limit of %.1f, so the limit is wrong", r.Minutes, limit.Minutes())
		}
		if !r.Contender.ours() {
			continue
		}
		for _, native := range results {
			if native.Workload == r.Workload && native.Contender == NativeFixed && r.heldToNativeCalls() && r.Calls > native.Calls {
				miss("%d API calls, where the native refresh makes %d", r.Calls, native.Calls)
			}
		}
		switch allowed := Allowance(limit, rounds, r.Contender == Deployed); {
		case !r.Done || len(r.Violations) > 0:
			miss("%s", strings.TrimSuffix(strings.Join(append([]string{r.Outcome}, r.Violations...), "; "), "."))
		case r.MinInService < r.Floor || r.ExtraHostHours > r.neededHostHours():
			miss("it went down to %d in service, and took %d extra host-hours", r.MinInService, r.ExtraHostHours)
		case duration(r.Minutes) > allowed:
			// No contender with the same floor and hosts beats the limit, so within this none wins by more.
			miss("%.1f minutes, where the limit of %.1f in %d rounds allows %.1f", r.Minutes, limit.Minutes(), rounds, allowed.Minutes())
		}
	}
	for _, f := range figures {
		if f.Value > f.AtMost {
			misses = append(misses, fmt.Sprintf("%s: %v %s, where the target is %v.", f.Name, f.Value, f.Unit, f.AtMost))
		}
	}
	return misses
}

// neededHostHours are those that the limit assumes.
func (w Workload) neededHostHours() int {
	if w.Change == NewType {
		return 24 * w.Macs
	}
	return 0
}

// heldToNativeCalls reports whether a run can do with the one call a minute that following a native refresh takes.
// Watching for the end of a scrub takes more, and so do the stack's watcher and a change that is over in minutes.
func (r Result) heldToNativeCalls() bool {
	return r.Contender == Local && r.Change == Swappable && r.Macs >= 20 && r.Spares == 0
}
