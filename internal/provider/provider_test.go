package provider_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/provider/providertest"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/scenario"
)

// expand fills in the short names that the scenarios use.
var expand = strings.NewReplacer(
	"$IMAGES", "[{id: ami-0aaaaaaaaaaaaaaa1}, {id: ami-0bbbbbbbbbbbbbbb2}, {id: ami-0ccccccccccccccc3, boots: false}]",
	"$OLD", "ami-0aaaaaaaaaaaaaaa1", "$NEW", "ami-0bbbbbbbbbbbbbbb2", "$BROKEN", "ami-0ccccccccccccccc3",
	"$HOST", "h-0a00000000000000a", "$SPARE", "h-0b00000000000000b", "$MAC", "i-0c00000000000000c",
	"$MANAGED", `"macwarden:managed": "true"`,
).Replace

var engines = []scenario.Engine{scenario.Local, scenario.AWS}

func seeds() uint64 {
	n, _ := strconv.ParseUint(os.Getenv("MACWARDEN_SEEDS"), 10, 64)
	return max(n, 1)
}

func load(t *testing.T, path string) (*scenario.Scenario, string) {
	t.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	text := expand(string(file))
	s, err := scenario.Parse(path, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for i := range s.Steps {
		s.Steps[i].Exit = cmp.Or(s.Steps[i].Exit, new(0))
	}
	return s, text
}

func simulate(t *testing.T, s *scenario.Scenario, seed uint64, kill *sim.Kill) *sim.Result {
	t.Helper()
	options := cli.SimOptions(seed)
	options.Product, options.Quick, options.Kill = providertest.New(), true, kill
	result, err := sim.Run(t.Context(), s, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// play returns all that the commands printed. A step that names no exit status has to succeed.
func play(t *testing.T, s *scenario.Scenario, seed uint64, kill *sim.Kill) (*sim.Result, string) {
	t.Helper()
	result := simulate(t, s, seed, kill)
	var told strings.Builder
	for _, c := range result.Commands {
		fmt.Fprintf(&told, "$ %s\n%s", strings.Join(c.Args, " "), c.Stderr)
		if c.KilledAt != "" {
			fmt.Fprintln(&told, "killed at", c.KilledAt)
		}
	}
	if problems := slices.Concat(result.Violations, result.Unmet, result.Refusals); len(problems) > 0 {
		t.Fatalf("seed %d:\n%s\n\n%s%s", seed, strings.Join(problems, "\n"), &told, result.Timeline)
	}
	return result, told.String()
}

// A scenario that names no engine runs on both. "# says: TEXT" is something that it has to print.
func TestScenarios(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("testdata/*.yaml") // The pattern is valid.
	if len(paths) == 0 {
		t.Fatal("there are no scenarios")
	}
	for _, path := range paths {
		for _, engine := range engines {
			s, text := load(t, path)
			if strings.Contains(text, "\nengine:") && s.Engine != engine {
				continue
			}
			s.Engine = engine
			t.Run(s.Name+"/"+string(engine), func(t *testing.T) {
				t.Parallel()
				for seed := range (seeds() + 3) / 4 {
					_, told := play(t, s, seed+1, nil)
					for line := range strings.Lines(text) {
						if sentence, ok := strings.CutPrefix(strings.TrimSpace(line), "# says: "); ok && !strings.Contains(told, sentence) {
							t.Fatalf("%q is missing from:\n%s", sentence, told)
						}
					}
				}
			})
		}
	}
}

func TestAMacsLifeUnderFaults(t *testing.T) {
	t.Parallel()
	for _, engine := range engines {
		for seed := range seeds() {
			s, _ := load(t, "testdata/life.yaml")
			s.Engine, s.Faults = engine, scenario.Faults{Throttle: 0.1, LoseReply: 0.05, Crash: 0.05, DropEvents: 0.3, DuplicateEvents: 0.2}
			play(t, s, seed+1, nil)
		}
	}
}

// The last step of each scenario is killed, and run again. Only a soak tries every call.
func TestAnApplyThatIsKilledAtAnyCallIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"create", "replace", "destroy", "roll"} {
		for _, engine := range engines {
			t.Run(name+"/"+string(engine), func(t *testing.T) {
				t.Parallel()
				stride := 7
				if seeds() > 1 {
					stride = 1
				}
				for call := 1; ; call += stride {
					s, _ := load(t, "testdata/short-"+name+".yaml")
					s.Engine = engine
					last := len(s.Steps) - 1
					kill := &sim.Kill{Command: last, AtCall: call, After: true}
					if name == "create" && simulate(t, s, 1, kill).Commands[last].KilledAt == "DeleteTags" {
						// Once its tag macwarden:unsaved is gone, a new Mac's name is in use, though Terraform has yet to save it. Only an import takes it up then.
						kill.After = false
					}
					if result, _ := play(t, s, 1, kill); result.Commands[last].KilledAt == "" {
						if call < 20 {
							t.Fatalf("the apply made fewer than %d calls", call)
						}
						return
					}
				}
			})
		}
	}
}
