package scenario_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/sim/scenario"
)

func FuzzSplitLine(f *testing.F) {
	for _, line := range []string{`refresh "my group" --tag a='b c'`, `a\ b '' "\""`, `it's`, `end\`} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		words, err := scenario.SplitLine(line)
		if err != nil {
			return
		}
		var quoted []string
		for _, word := range words {
			quoted = append(quoted, fleet.ShellWord(word))
		}
		if again, err := scenario.SplitLine(strings.Join(quoted, " ")); err != nil || !slices.Equal(again, words) {
			t.Errorf("%q gives %q, and those in quotes give %q (%v)", line, words, again, err)
		}
	})
}
