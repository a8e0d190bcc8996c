package config

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A window recurs each week. One that runs past midnight belongs to the day on
// which it opens.
type window struct {
	days          [7]bool
	opens, length time.Duration
}

var windowText = regexp.MustCompile(`^(?:([a-z][a-z, -]*?)\s+)?(\d\d?):([0-5]\d)\s*-\s*(\d\d?):([0-5]\d)(?:\s*utc)?$`)

// InRefreshWindow reports whether an unasked refresh may begin at t. Without a
// window it always may.
func (c Config) InRefreshWindow(t time.Time) bool {
	if c.RefreshWindow == "" {
		return true
	}
	w, err := parseWindow(c.RefreshWindow)
	if err != nil {
		return false
	}
	const day = 24 * time.Hour
	opened := t.UTC().Add(-w.opens)
	return w.days[opened.Weekday()] && opened.Sub(opened.Truncate(day)) < w.length
}

func parseWindow(text string) (window, error) {
	invalid := fmt.Errorf(`expected days and UTC times such as "Sat 02:00-06:00" or "Mon-Fri 22:00-04:00", found %q`, text)
	parts := windowText.FindStringSubmatch(strings.ToLower(strings.TrimSpace(strings.ReplaceAll(text, "–", "-"))))
	if parts == nil {
		return window{}, invalid
	}
	opens, closes := timeOfDay(parts[2], parts[3]), timeOfDay(parts[4], parts[5])
	if opens >= 24*time.Hour || closes > 24*time.Hour || opens == closes {
		return window{}, invalid
	}
	w := window{opens: opens, length: closes - opens}
	if w.length < 0 {
		w.length += 24 * time.Hour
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
			return window{}, invalid
		}
		for day := first; day != last; day = (day + 1) % 7 {
			w.days[day] = true
		}
		w.days[last] = true
	}
	return w, nil
}

// timeOfDay takes digits that windowText has matched.
func timeOfDay(hours, minutes string) time.Duration {
	h, _ := strconv.Atoi(hours)
	m, _ := strconv.Atoi(minutes)
	return time.Duration(h*60+m) * time.Minute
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
