package config

import (
	"fmt"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/fleet/weekly"
)

// InRefreshWindow reports whether an automatic refresh may begin at t. Without a window it always may.
func (c Config) InRefreshWindow(t time.Time) bool {
	w, err := parseWindow(c.RefreshWindow)
	return c.RefreshWindow == "" || err == nil && w.Holds(t.UTC())
}

func parseWindow(text string) (weekly.Window, error) {
	w, ok := weekly.Parse(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "utc"))
	if !ok {
		return w, fmt.Errorf(`expected days and UTC times such as "Sat 02:00-06:00" or "Mon-Fri 22:00-04:00", found %q`, text)
	}
	return w, nil
}
