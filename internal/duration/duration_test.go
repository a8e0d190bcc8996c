package duration_test

import (
	"testing"

	"github.com/macwarden/macwarden/internal/duration"
)

func FuzzParse(f *testing.F) {
	for _, text := range []string{"90m", "1h 30m", "2d", "1.5D6h", "0", "-1s", "36500d", "99999999999999999999d", "1d-1h"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := duration.Parse(text)
		if err != nil {
			return
		}
		if again, err := duration.Parse(duration.Duration(parsed).String()); parsed < 0 || err != nil || again != parsed {
			t.Errorf("%q is read as %s, and that as %s (%v)", text, parsed, again, err)
		}
	})
}
