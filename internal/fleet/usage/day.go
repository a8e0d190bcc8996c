// Package usage keeps the history of what Mac hosts were billed for, and adds it up for a period.
package usage

import (
	"cmp"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

const (
	day = 24 * time.Hour
	// Kept is how long a day's history is.
	Kept = 400 * day
	// longestGap is the most time between two looks that still counts as watched.
	longestGap = 10 * time.Minute
)

// A Key is what hosts are added up by. Group and Pool are empty for a host that has none.
type Key struct {
	Group string `json:"group,omitempty"`
	Pool  string `json:"pool,omitempty"`
	Type  string `json:"instanceType,omitempty"`
}

func keyOf(tags fleet.Tags, instanceType, group string) Key {
	return Key{cmp.Or(group, tags[fleet.TagCapacity]), tags[fleet.TagPool], instanceType}
}

// A Split divides billed hours, or their price, by what they went on. A scrub is not billed (H2).
type Split struct {
	// Serving hosts had a Mac, and Empty ones had none and could have been released.
	Serving float64 `json:"serving"`
	Empty   float64 `json:"empty"`
	// Held hosts were in their first 24 hours, and empty or with a Mac that its capacity policy could spare.
	Held float64 `json:"held"`
	// Unknown hosts were allocated while the watcher did not look. That includes their scrubs.
	Unknown float64 `json:"unknown"`
}

// Total is all of it.
func (s Split) Total() float64 { return s.Serving + s.Empty + s.Held + s.Unknown }

func (s *Split) add(more Split, times float64) {
	s.Serving, s.Empty, s.Held, s.Unknown = s.Serving+more.Serving*times, s.Empty+more.Empty*times, s.Held+more.Held*times, s.Unknown+more.Unknown*times
}

// A Tally is the hours of the hosts with one key.
type Tally struct {
	Key
	Hours Split `json:"hours"`
}

// A Span is a stretch of time.
type Span struct {
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
}

func (s Span) within(other Span) Span {
	return Span{fleet.Later(s.From, other.From), fleet.Earlier(s.Until, other.Until)}
}

func (s Span) hours() float64 { return max(0, s.Until.Sub(s.From).Hours()) }

// A Day is what the watcher saw of one day in UTC.
type Day struct {
	Watched []Span  `json:"watched,omitempty"`
	Tallies []Tally `json:"tallies,omitempty"`
}

// Note counts the time since the last look as the hosts are now.
func (d *Day) Note(hosts fleet.Hosts, groups []fleet.Group, unneeded []fleet.HostID, now time.Time) {
	last := now.Truncate(day)
	if n := len(d.Watched); n > 0 {
		last = d.Watched[n-1].Until
	}
	switch gap := now.Sub(last); {
	case gap < 0:
		return
	case gap > longestGap:
		d.Watched = append(d.Watched, Span{now, now})
		return
	case len(d.Watched) == 0:
		d.Watched = []Span{{From: last}}
	}
	d.Watched[len(d.Watched)-1].Until = now
	groupOf := groupsByMember(groups)
	for _, host := range hosts {
		if !host.Mac() || host.Readiness == fleet.Scrubbing || host.Readiness.Lost() {
			continue
		}
		use := Split{Serving: 1}
		switch empty := len(host.Instances) == 0; {
		case empty && now.Before(host.ReleasableAt()), slices.Contains(unneeded, host.ID):
			use = Split{Held: 1}
		case empty:
			use = Split{Empty: 1}
		}
		d.Tallies = addTo(d.Tallies, hostKey(host, groupOf), use, Span{fleet.Later(last, host.Allocated), now}.hours())
	}
}

func groupsByMember(groups []fleet.Group) map[fleet.InstanceID]string {
	groupOf := map[fleet.InstanceID]string{}
	for _, group := range groups {
		for _, member := range group.Members {
			groupOf[member.ID] = group.Name
		}
	}
	return groupOf
}

func hostKey(host fleet.HostView, groupOf map[fleet.InstanceID]string) Key {
	var group string
	for _, id := range host.Instances {
		group = groupOf[id]
	}
	return keyOf(host.Tags, cmp.Or(host.Type, host.Family+".metal"), group)
}

func addTo(tallies []Tally, key Key, hours Split, times float64) []Tally {
	i := slices.IndexFunc(tallies, func(t Tally) bool { return t.Key == key })
	if i < 0 {
		i, tallies = len(tallies), append(tallies, Tally{Key: key})
	}
	tallies[i].Hours.add(hours, times)
	return tallies
}
