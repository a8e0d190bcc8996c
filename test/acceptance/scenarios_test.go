package acceptance_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/sim"
)

// A scenarioFile is named by its path under scenarios/, without the extension.
type scenarioFile struct{ name, text string }

func scenarioFiles(t *testing.T) (files []scenarioFile) {
	t.Helper()
	folder := os.DirFS("../../scenarios")
	err := fs.WalkDir(folder, ".", func(file string, _ fs.DirEntry, err error) error {
		name, isScenario := strings.CutSuffix(file, ".yaml")
		if err != nil || !isScenario {
			return err
		}
		text, err := fs.ReadFile(folder, file)
		files = append(files, scenarioFile{name, string(text)})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func (f scenarioFile) matches(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, f.name) // A bad pattern matches nothing.
		return matched
	})
}

// eachScenario runs a check for each seed of each scenario file that matches a pattern.
func eachScenario(t *testing.T, pattern string, seeds uint64, check func(t *testing.T, file scenarioFile, seed uint64)) {
	t.Helper()
	files := slices.DeleteFunc(scenarioFiles(t), func(file scenarioFile) bool { return !file.matches(pattern) })
	if len(files) == 0 {
		t.Fatalf("no scenario matches %s", pattern)
	}
	for _, file := range files {
		file.eachSeed(t, seeds, check)
	}
}

func (f scenarioFile) eachSeed(t *testing.T, seeds uint64, check func(t *testing.T, file scenarioFile, seed uint64)) {
	for seed := range seeds {
		t.Run(fmt.Sprintf("%s/%d", f.name, seed+1), func(t *testing.T) {
			t.Parallel()
			check(t, f, seed+1)
		})
	}
}

// told is all that a person was told in a run, by commands and by the stack.
func told(result *sim.Result) string {
	var text strings.Builder
	for _, command := range result.Commands {
		text.WriteString(command.Stderr + command.Stdout)
	}
	if result.Stack != nil {
		fmt.Fprint(&text, result.Stack.Messages)
	}
	return text.String()
}

// Each area's main scenarios get every seed. The many that each
// pin down one behaviour, under facts and cases, need fewer.
func TestScenarios(t *testing.T) {
	t.Parallel()
	for _, area := range []string{"relaunch", "events", "hosts", "refresh", "lifecycle", "truth", "rollout"} {
		eachScenario(t, area+"/*", seeds(t), checkScenario)
	}
	// These last for days, so their describe calls are not encoded.
	eachScenario(t, "capacity/*", seeds(t), checkQuickly)
	few := (seeds(t) + 6) / 7
	eachScenario(t, "facts/*", few, checkScenario)
	// The cases are many. Only a soak has their describe calls encoded, as the others always are.
	check := checkScenario
	if seeds(t) == 1 {
		check = checkQuickly
	}
	eachScenario(t, "cases/*/*", few, check)
}

func checkScenario(t *testing.T, file scenarioFile, seed uint64) {
	checkStepsAndWords(t, file, play(t, parse(t, file.text), cli.SimOptions(seed)))
}

func checkQuickly(t *testing.T, file scenarioFile, seed uint64) {
	checkStepsAndWords(t, file, play(t, parse(t, file.text), quick(seed)))
}

// A comment "# says: TEXT" in a scenario is something that a person has to be told,
// and "# never: TEXT" something that would be untrue.
func checkStepsAndWords(t *testing.T, file scenarioFile, result *sim.Result) {
	t.Helper()
	if len(result.Refusals) > 0 {
		t.Errorf("some steps had no effect: %q", result.Refusals)
	}
	for line := range strings.Lines(file.text) {
		if sentence, ok := strings.CutPrefix(line, "# says: "); ok {
			mustContain(t, told(result), strings.TrimSpace(sentence))
		}
		if sentence, ok := strings.CutPrefix(line, "# never: "); ok && strings.Contains(told(result), strings.TrimSpace(sentence)) {
			t.Errorf("%q is in:\n%s", strings.TrimSpace(sentence), told(result))
		}
	}
}

func TestLifecycleScenariosWithEveryEventLost(t *testing.T) {
	t.Parallel()
	eachScenario(t, "lifecycle/*", seeds(t), func(t *testing.T, file scenarioFile, seed uint64) {
		s := parse(t, file.text)
		s.Faults.DropEvents = 1
		delete(s.Expect, "minutes")
		play(t, s, cli.SimOptions(seed))
	})
}
