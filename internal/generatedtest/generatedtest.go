// Package generatedtest holds the files that are generated and committed to what generates them.
package generatedtest

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "write the generated files again")

// Check fails the test unless the file holds the text. With -update it writes the text there first.
func Check(t *testing.T, path, text string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	committed, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v; run this test with -update", err)
	}
	// Git may check a file out with Windows line endings.
	lines := strings.Split(strings.ReplaceAll(string(committed), "\r\n", "\n"), "\n")
	if diff := cmp.Diff(lines, strings.Split(text, "\n")); diff != "" {
		t.Errorf("%s is out of date. If the change is meant, run this test with -update (-committed +generated):\n%s", path, diff)
	}
}
