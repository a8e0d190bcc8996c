// Package weekly reads times that recur each week, such as "Mon-Fri 09:00-18:00".
package weekly

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A Window recurs each week. One that runs past midnight belongs to the day on which it opens.
type Window struct {
	days [7]bool
	// opens and closes are minutes on the clock, from the midnight before it opens.
	opens, closes int
}

var windowText = regexp.MustCompile(`^(?:([a-z][a-z, -]*?)\s+)?(\d\d?):([0-5]\d)\s*-\s*(\d\d?):([0-5]\d)$`)

// Parse reads days, which may be left out, and two times of day.
func Parse(text string) (w Window, ok bool) {
	const day = 24 * 60
	parts := windowText.FindStringSubmatch(strings.ToLower(strings.TrimSpace(strings.ReplaceAll(text, "–", "-"))))
	if parts == nil {
		return Window{}, false
	}
	if w.opens, w.closes = minuteOfDay(parts[2], parts[3]), minuteOfDay(parts[4], parts[5]); w.opens >= day || w.closes > day || w.opens == w.closes {
		return Window{}, false
	}
	if w.closes < w.opens {
		w.closes += day
	}
	if parts[1] == "" {
		parts[1] = "sun-sat"
	}
	for span := range strings.SplitSeq(parts[1], ",") {
		from, to, isRange := strings.Cut(span, "-")
		if !isRange {
			to = from
		}
		first, last := weekday(from), weekday(to)
		if first < 0 || last < 0 {
			return Window{}, false
		}
		for day := first; day != last; day = (day + 1) % 7 {
			w.days[day] = true
		}
		w.days[last] = true
	}
	return w, true
}

// On gives the window's times on a date, by the clocks of that date's zone.
func (w Window) On(date time.Time) (opens, closes time.Time, thatDay bool) {
	at := func(minute int) time.Time {
		return time.Date(date.Year(), date.Month(), date.Day(), 0, minute, 0, 0, date.Location())
	}
	return at(w.opens), at(w.closes), w.days[date.Weekday()]
}

// Holds reports whether the window is open at a moment, in that moment's zone.
func (w Window) Holds(moment time.Time) bool {
	for _, date := range []time.Time{moment, moment.AddDate(0, 0, -1)} {
		if opens, closes, thatDay := w.On(date); thatDay && !moment.Before(opens) && moment.Before(closes) {
			return true
		}
	}
	return false
}

// minuteOfDay takes digits that windowText has matched.
func minuteOfDay(hours, minutes string) int {
	h, _ := strconv.Atoi(hours)
	m, _ := strconv.Atoi(minutes)
	return h*60 + m
}

func weekday(name string) time.Weekday {
	name = strings.TrimSpace(name)
	for day := time.Sunday; day <= time.Saturday; day++ {
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), name) {
			return day
		}
	}
	return -1
}
