// Package golden_test plays scenarios/facts against the real product, and
// compares what happened with timelines that a reviewer can read. After a change
// that is meant, rewrite them with: go test ./internal/sim/golden -update
package golden_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/generatedtest"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/scenario"
)

func TestTheProductCopesWithEachFact(t *testing.T) {
	paths, err := filepath.Glob("../../../scenarios/facts/*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %v, %v", paths, err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".yaml")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			generatedtest.Check(t, filepath.Join("testdata", name+".txt"), play(t, path).Timeline.String())
		})
	}
}

func play(t *testing.T, path string) *sim.Result {
	t.Helper()
	s, err := scenario.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	var progress strings.Builder
	result, err := sim.Run(t.Context(), s, sim.Options{Product: cli.Product{}, Seed: 1, Stderr: &progress})
	if err != nil {
		t.Fatal(err)
	}
	if !result.Passed() || len(result.Refusals) > 0 {
		t.Fatalf("unmet: %q\nviolations: %q\nrefusals: %q\n%s\n%s", result.Unmet, result.Violations, result.Refusals, result.Timeline, &progress)
	}
	return result
}
