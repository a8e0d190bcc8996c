package weekly_test

import (
	"testing"
	"time"

	"github.com/macwarden/macwarden/internal/fleet/weekly"
)

func FuzzParse(f *testing.F) {
	for _, text := range []string{"Sat 02:00-06:00", "Fri-Mon 22:00–04:00", "sat, sunday 0:00-24:00", "09:00-09:00", "Mon- 09:00-18:00", "23:59-0:00"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		window, ok := weekly.Parse(text)
		days := 0
		for day := range 7 {
			opens, closes, thatDay := window.On(time.Date(2030, 1, 1+day, 0, 0, 0, 0, time.UTC))
			if !thatDay {
				continue
			}
			days++
			if closes.Sub(opens) > 24*time.Hour || !window.Holds(opens) || !window.Holds(closes.Add(-time.Minute)) {
				t.Errorf("%q does not hold from %s to %s, or that is more than a day", text, opens, closes)
			}
		}
		if ok != (days > 0) {
			t.Errorf("%q opens on %d days, and was accepted: %t", text, days, ok)
		}
	})
}
