package bench

import (
	"fmt"
	"slices"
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
		switch native, raced := r.native(results); {
		case !raced || !r.heldToNativeCalls():
		case r.Contender == Local && r.Calls > native.Calls:
			miss("%d API calls, where the native refresh makes %d", r.Calls, native.Calls)
		case r.RateLimited > native.RateLimited:
			miss("%d API calls to EC2 and Auto Scaling, where the native refresh makes %d", r.RateLimited, native.RateLimited)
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

// native finds what the native refresh on fixed hosts did on the same workload, if that is large enough to have a goal for calls.
func (r Result) native(results []Result) (Result, bool) {
	i := slices.IndexFunc(results, func(other Result) bool { return other.Workload == r.Workload && other.Contender == NativeFixed })
	if i < 0 || r.Macs < 20 {
		return Result{}, false
	}
	return results[i], true
}

// heldToNativeCalls reports whether a run can do with the one call a minute that following a native refresh takes.
// Watching for the end of a scrub takes more, and so does a change that is over in minutes.
func (r Result) heldToNativeCalls() bool { return r.Change == Swappable && r.Spares == 0 }

// OverNativeCalls says, in a sentence each, where macwarden makes more calls in all than the native refresh on fixed hosts.
func OverNativeCalls(results []Result) (over []string) {
	for _, r := range results {
		if native, raced := r.native(results); raced && r.Contender.ours() && r.Calls > native.Calls {
			over = append(over, fmt.Sprintf("%s on %s: %d API calls, where the native refresh makes %d.", r.Contender, r.Workload, r.Calls, native.Calls))
		}
	}
	return over
}
