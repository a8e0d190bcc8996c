package usage

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
)

// Sources are all that a bill is worked out from.
type Sources struct {
	// Days are by date.
	Days   map[string]Day
	Ledger []capacity.Entry
	Hosts  fleet.Hosts
	Groups []fleet.Group
	// Price is a host's for an hour, and 0 if it is not known.
	Price func(instanceType string) float64
}

// A Line is what some hosts cost. USD is nil if the price of one of their types is not known.
type Line struct {
	Key
	Date  string `json:"date,omitempty"`
	Hours Split  `json:"hostHours"`
	USD   *Split `json:"usd"`
}

func (l *Line) add(hours Split, price float64) {
	if l.Hours.Total() == 0 {
		l.USD = &Split{}
	}
	if l.Hours.add(hours, 1); price == 0 {
		l.USD = nil
	} else if l.USD != nil {
		l.USD.add(hours, price)
	}
}

func (l *Line) round() {
	for _, split := range []*Split{&l.Hours, cmp.Or(l.USD, &Split{})} {
		for _, number := range []*float64{&split.Serving, &split.Empty, &split.Held, &split.Unknown} {
			*number = math.Round(*number*100) / 100
		}
	}
}

// A Bill is what Mac hosts cost in a period, at On-Demand prices.
type Bill struct {
	Span
	Lines []Line `json:"lines"`
	Days  []Line `json:"days"`
	Total Line   `json:"total"`
	// Limits say what could not be known.
	Limits []string `json:"limits"`
}

// Of adds up a period that begins at midnight in UTC.
func Of(period Span, from Sources) Bill {
	bill := Bill{Span: period, Lines: []Line{}, Limits: []string{}, Total: Line{USD: &Split{}}}
	lives, unwatched := from.lives(&bill), 0.0
	for date := period.From; date.Before(period.Until); date = date.Add(day) {
		today := Line{Date: date.Format(time.DateOnly), USD: &Split{}}
		history, whole := from.Days[today.Date], Span{date, date.Add(day)}.within(period)
		tallies := slices.Clone(history.Tallies)
		unwatched += history.unwatched(whole)
		for _, life := range lives {
			tallies = addTo(tallies, life.Key, Split{Unknown: 1}, history.unwatched(life.within(whole)))
		}
		for _, tally := range slices.DeleteFunc(tallies, func(t Tally) bool { return t.Hours.Total() == 0 }) {
			i := slices.IndexFunc(bill.Lines, func(l Line) bool { return l.Key == tally.Key })
			if i < 0 {
				i, bill.Lines = len(bill.Lines), append(bill.Lines, Line{Key: tally.Key})
			}
			for _, line := range []*Line{&bill.Lines[i], &today, &bill.Total} {
				line.add(tally.Hours, from.Price(tally.Type))
			}
		}
		today.round()
		bill.Days = append(bill.Days, today)
	}
	bill.finish(unwatched)
	return bill
}

func (b *Bill) finish(unwatched float64) {
	var unpriced []string
	for i, line := range b.Lines {
		if b.Lines[i].round(); line.USD == nil && !slices.Contains(unpriced, line.Type) {
			unpriced = append(unpriced, line.Type)
		}
	}
	b.Total.round()
	slices.SortStableFunc(b.Lines, func(x, y Line) int {
		return cmp.Or(cmp.Compare(cmp.Or(y.USD, &Split{}).Total(), cmp.Or(x.USD, &Split{}).Total()), cmp.Compare(y.Hours.Total(), x.Hours.Total()))
	})
	if unwatched > longestGap.Hours() {
		b.Limits = append(b.Limits, fmt.Sprintf("There is no history of %.1f of the period's %.1f hours, so what hosts did then is unknown. Only a deployed stack keeps one. "+
			"That time includes scrubs, which are not billed, and leaves out any host that has since been released and that macwarden did not buy.", unwatched, b.hours()))
	}
	if len(unpriced) > 0 {
		b.Limits = append(b.Limits, fmt.Sprintf("The price of %s is not known. Give it under prices.hosts in macwarden.yaml, or allow pricing:GetProducts.", fleet.List(unpriced)))
	}
}

func (d Day) unwatched(span Span) float64 {
	hours := span.hours()
	for _, watched := range d.Watched {
		hours -= watched.within(span).hours()
	}
	// The minute since the last look is not worth a column.
	if len(d.Watched) > 0 && hours < (2*time.Minute).Hours() {
		return 0
	}
	return hours
}

// A life is the time for which a host was allocated.
type life struct {
	Key
	Span
}

// lives come from EC2 for the hosts that it lists, and from the ledger for those that are long gone.
func (s Sources) lives(bill *Bill) (lives []life) {
	groupOf, released, listed := groupsByMember(s.Groups), map[fleet.HostID]time.Time{}, map[fleet.HostID]bool{}
	for _, host := range s.Hosts {
		if listed[host.ID] = true; host.Mac() {
			lives = append(lives, life{hostKey(host, groupOf), Span{host.Allocated, cmp.Or(host.ReleasedAt, bill.Until)}})
		}
	}
	for _, entry := range s.Ledger {
		if entry.Release {
			released[entry.Host] = entry.Done
		}
	}
	var lost []fleet.HostID
	for _, entry := range s.Ledger {
		if entry.Release || entry.Host == "" || listed[entry.Host] {
			continue
		}
		span := Span{entry.Done, cmp.Or(released[entry.Host], entry.Done.Add(fleet.MinimumAllocation))}
		if released[entry.Host].IsZero() && span.within(bill.Span).hours() > 0 {
			lost = append(lost, entry.Host)
		}
		lives = append(lives, life{keyOf(entry.Model.Tags, entry.Sources[len(entry.Refusals)].Type, ""), span})
	}
	if len(lost) > 0 {
		bill.Limits = append(bill.Limits, fmt.Sprintf("Someone else released %s that macwarden had bought. Where there is no history, each counts for 24 hours.", fleet.Count(len(lost), "host")))
	}
	return lives
}
