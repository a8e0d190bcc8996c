package fleet

import (
	"fmt"
	"slices"
	"time"
)

// Durations are how long AWS takes over each thing, for one instance type.
type Durations struct {
	Terminate, Stop, Scrub, Boot, Swap time.Duration
}

// LongestScrub is the most that AWS documents for any Mac (H2).
const LongestScrub = 270 * time.Minute

// UsualTermination is about how long a Mac takes to leave its host (H4).
const UsualTermination = 10 * time.Minute

// UsualDurations are the documented or reported times (H2, H4, I1, S7).
func UsualDurations(instanceType string) Durations {
	if !IsMac(instanceType) {
		return Durations{Terminate: time.Minute, Stop: time.Minute, Boot: 2 * time.Minute, Swap: 5 * time.Minute}
	}
	usual := Durations{Terminate: UsualTermination, Stop: 15 * time.Minute, Scrub: 110 * time.Minute, Boot: 12 * time.Minute, Swap: 15 * time.Minute}
	if Family(instanceType) == "mac1" {
		usual.Scrub = 50 * time.Minute
	}
	return usual
}

// Measurements are the latest durations that were seen of one instance type in one
// account and Region. A swap's includes its boot.
type Measurements struct {
	Scrubs []Duration `json:"scrubs,omitempty"`
	Swaps  []Duration `json:"swaps,omitempty"`
	Boots  []Duration `json:"boots,omitempty"`
}

// Add appends more, and forgets the oldest: AWS's times change with firmware and images.
func (o *Measurements) Add(more Measurements) {
	const kept = 25
	latest := func(old, added []Duration) []Duration {
		all := slices.Concat(old, added)
		return all[max(0, len(all)-kept):]
	}
	*o = Measurements{latest(o.Scrubs, more.Scrubs), latest(o.Swaps, more.Swaps), latest(o.Boots, more.Boots)}
}

// Median is what to expect after some durations, of which a laptop that slept may have stretched a few.
func Median(seen []Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(seen))
	return (sorted[(len(sorted)-1)/2].D() + sorted[len(sorted)/2].D()) / 2
}

// A ScrubRange is how short and how long a scrub of one instance type is expected to be.
type ScrubRange struct {
	Least, Most time.Duration
	// Documented is the most that AWS allows itself (H2).
	Documented time.Duration
	// Seen counts the account's own scrubs that the range spans; 0 if there are too few.
	Seen int
}

// ScrubRange spans the scrubs that were seen. Until there are two, it runs from
// the least that people report to the most that AWS documents.
func (o Measurements) ScrubRange(instanceType string) ScrubRange {
	if !IsMac(instanceType) {
		return ScrubRange{}
	}
	documented := LongestScrub
	if Family(instanceType) == "mac1" {
		documented = 3 * time.Hour
	}
	times, seen := o.Scrubs, len(o.Scrubs)
	if seen < 2 {
		times, seen = append([]Duration{Duration(min(time.Hour, UsualDurations(instanceType).Scrub)), Duration(documented)}, times...), 0
	}
	return ScrubRange{Least: slices.Min(times).D(), Most: slices.Max(times).D(), Documented: documented, Seen: seen}
}

// String completes "if …".
func (s ScrubRange) String() string {
	text := fmt.Sprintf("a scrub takes %s to %s", Span(s.Least), Span(s.Most))
	if s.Seen == 0 {
		return text
	}
	return fmt.Sprintf("%s, as the last %d in this account did; AWS allows itself %s", text, s.Seen, Span(s.Documented))
}

// Durations are the medians of what was seen, and otherwise the usual ones.
func (o Measurements) Durations(instanceType string) Durations {
	usual := UsualDurations(instanceType)
	for into, seen := range map[*time.Duration][]Duration{&usual.Scrub: o.Scrubs, &usual.Boot: o.Boots, &usual.Swap: o.Swaps} {
		if len(seen) > 0 {
			*into = Median(seen)
		}
	}
	return usual
}

// A Forecast is how long a planned change will take, without a rehearsal.
type Forecast struct {
	// Least and Most are with the shortest and the longest of Scrubs.
	Usual, Least, Most time.Duration
	Scrubs             ScrubRange
	// Drains and Deregistrations count those that come one after another. Their
	// length cannot be told beforehand, and is not in the times above.
	Drains, Deregistrations int
}

// NewForecast asks takes for the time with the usual durations, and with the shortest and longest scrubs.
func NewForecast(instanceType string, seen Measurements, takes func(Durations) time.Duration) Forecast {
	usual := seen.Durations(instanceType)
	f := Forecast{Usual: takes(usual), Scrubs: seen.ScrubRange(instanceType)}
	usual.Scrub = f.Scrubs.Least
	f.Least = takes(usual)
	usual.Scrub = f.Scrubs.Most
	f.Most = takes(usual)
	return f
}
