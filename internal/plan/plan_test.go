package plan_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/plan"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/scenario"
)

const (
	oldImage = "ami-0aaaaaaaaaaaaaaa1"
	newImage = "ami-0bbbbbbbbbbbbbbb2"
	mac      = "i-0c00000000000000c"

	images   = "name: plan\nimages: [{id: " + oldImage + "}, {id: " + newImage + "}]\n"
	hosts    = "hosts: [{id: h-0a00000000000000a}]\n"
	instance = "instances: [{id: " + mac + ", host: h-0a00000000000000a, image: " + oldImage + ", %s}]\n"
)

func oneMac(fields string) string { return images + hosts + fmt.Sprintf(instance, fields) }

// unswappable makes the new image one that no root can be swapped to (S2).
func unswappable(account string) string {
	return strings.Replace(account, "{id: "+newImage, "{marketplace: true, id: "+newImage, 1)
}

func group(fields string) string {
	return images + "groups: [{name: ci, image: " + oldImage + ", " + fields + "}]\n"
}

func simulate(t testing.TB, s *scenario.Scenario) *sim.Result {
	t.Helper()
	// The seed is not that of the rehearsal.
	options := cli.SimOptions(7)
	options.Quick = true
	result, err := sim.Run(t.Context(), s, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// play runs command lines, ten hours apart.
func play(t testing.TB, account string, lines ...string) *sim.Result {
	t.Helper()
	account += "steps:\n"
	for n, line := range lines {
		account += fmt.Sprintf("  - {at: %dh, run: %q}\n", 10*n, line)
	}
	s, err := scenario.Parse("scenario.yaml", []byte(account))
	if err != nil {
		t.Fatal(err)
	}
	result := simulate(t, s)
	if len(result.Violations) > 0 {
		t.Fatal(result.Violations)
	}
	return result
}

func planOf(t testing.TB, command sim.CommandResult, exit int) (p plan.Plan) {
	t.Helper()
	if err := json.Unmarshal([]byte(command.Stdout), &p); err != nil || command.Exit != exit {
		t.Fatalf("%v exited with %d, not %d: %v\n%s%s", command.Args, command.Exit, exit, err, command.Stdout, command.Stderr)
	}
	return p
}

func wantSame[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantAbout(t *testing.T, what string, want, got float64) {
	t.Helper()
	if math.Abs(got-want) > max(1, 0.03*want) {
		t.Errorf("%s: %.1f minutes, not %.1f", what, got, want)
	}
}

// foreseeable reports whether a scenario is a relaunch or refresh that succeeds
// with nothing in play that the account does not show beforehand.
func foreseeable(s *scenario.Scenario) bool {
	usual, status := scenario.Defaults(), s.Expect["status"]
	return len(s.Steps) == 1 && s.Steps[0].Times == 1 && (strings.HasPrefix(s.Steps[0].Run, "relaunch ") || strings.HasPrefix(s.Steps[0].Run, "refresh ")) &&
		status.String() == "succeeded" && cmp.Equal(s.Timings, usual.Timings) && s.Assume == usual.Assume && s.Faults == usual.Faults &&
		len(s.Jobs)+len(s.Config.Capacity) == 0 &&
		!slices.ContainsFunc(s.Hosts, func(h scenario.Host) bool { return h.ScrubLeft > 0 || len(h.CannotBoot) > 0 }) &&
		!slices.ContainsFunc(s.Instances, func(i scenario.Instance) bool { return i.SwapEnds != "succeeded" }) &&
		!slices.ContainsFunc(s.ResourceGroups, func(g scenario.ResourceGroup) bool { return g.JoinTakes > 0 }) &&
		!slices.ContainsFunc(s.Documents, func(d scenario.Document) bool { return d.Fails }) &&
		!slices.ContainsFunc(s.Zones, func(z scenario.Zone) bool { return z.Capacity != nil })
}

// compareWithRuns plans one in so many of the foreseeable scenarios of an engine, and then runs it.
func compareWithRuns(t *testing.T, engine scenario.Engine, oneIn, atLeast int) {
	paths, err := filepath.Glob("../../scenarios/*/*.yaml")
	if err != nil {
		t.Fatal(err)
	}
	cases, err := filepath.Glob("../../scenarios/*/*/*.yaml")
	if err != nil {
		t.Fatal(err)
	}
	found, compared := 0, 0
	for _, path := range append(paths, cases...) {
		s, err := scenario.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if !foreseeable(s) || s.Engine != engine {
			continue
		}
		if found++; found%oneIn == 0 {
			compared++
			t.Run(s.Name, func(t *testing.T) {
				t.Parallel()
				compareWithRun(t, s)
			})
		}
	}
	if compared < atLeast {
		t.Errorf("only %d scenarios were compared", compared)
	}
}

func compareWithRun(t *testing.T, s *scenario.Scenario) {
	planning, line := *s, "plan "+s.Steps[0].Run
	for _, g := range s.Groups {
		if g.Drain != nil {
			line += fmt.Sprint(" --drain-takes ", g.Drain)
		}
	}
	for _, document := range s.Documents {
		if strings.Contains(document.Name, "drain") && !strings.Contains(document.Name, "undrain") {
			line += fmt.Sprint(" --drain-takes ", document.Takes)
		}
	}
	planning.Steps, planning.Expect, planning.Until = []scenario.Step{{Run: line, Times: 1}}, nil, 0
	before, run := simulate(t, &planning), simulate(t, s)
	p := planOf(t, before.Commands[0], 0)
	wantSame(t, "the strategy", run.Strategy, string(p.Strategy))
	wantSame(t, "the new hosts", run.HostsAllocated, p.HostsAllocated)
	// The run counts the account's other instances too.
	wantSame(t, "the most that are out of service", before.MinInService-run.MinInService, p.InService-p.MinInService)
	if !strings.Contains(line, "--release-old-hosts") || s.Engine == scenario.AWS {
		wantAbout(t, "the end", run.Minutes, p.Minutes)
	}
	for action, n := range before.Calls {
		if before.Stack != nil {
			for _, calls := range before.Stack.Calls {
				n -= calls[action]
			}
		}
		if n > 0 && !slices.ContainsFunc([]string{"Describe", "Get", "List", "Query"}, func(verb string) bool { return strings.HasPrefix(action, verb) }) {
			t.Errorf("planning called %s", action)
		}
	}
	if before.Stack != nil && len(before.Stack.BeyondPolicy) > 0 {
		t.Errorf("the command's policy lacks %v", before.Stack.BeyondPolicy)
	}
}

// The soak compares all of them.
func TestThePlanForetellsTheRun(t *testing.T) {
	t.Parallel()
	compareWithRuns(t, scenario.Local, 4, 6)
}

func TestThePlanForetellsADeployedRunWithHooks(t *testing.T) {
	t.Parallel()
	s, err := scenario.Parse("deployed.yaml", []byte("engine: aws\n"+group(`size: 2, drain: 10m, tags: {"macwarden:managed": "true"}`)+
		"steps: [{at: 0m, run: refresh ci --image "+newImage+"}]"))
	if err != nil {
		t.Fatal(err)
	}
	compareWithRun(t, s)
}

func TestDowntimeIsAGate(t *testing.T) {
	t.Parallel()
	const change = "plan relaunch " + mac + " --type mac-m4.metal --max-new-hosts 1"
	result := play(t, oneMac("publicIp: true")+"prices: {hosts: {mac-m4.metal: 1.25}}\n", change, change+" --fail-on-downtime", change+" --strategy surge --fail-on-downtime")
	move := planOf(t, result.Commands[0], 0)
	wantAbout(t, "a stop and a boot", 15+12, move.DowntimeMinutes)
	wantSame(t, "the bill for 24 hours", 30.0, move.USD)
	wantSame(t, "what is lost", []string{"the public address 198.18.0.2, which is no Elastic IP"}, move.Loses)
	wantSame(t, "downtime", []bool{true, false}, []bool{planOf(t, result.Commands[1], 4).Downtime, planOf(t, result.Commands[2], 0).Downtime})
}

func TestAlternativesAreRehearsedToo(t *testing.T) {
	t.Parallel()
	p := planOf(t, play(t, unswappable(group("size: 2")), "plan refresh ci --image "+newImage).Commands[0], 0)
	const cycle = 10 + 110 + 3 + 12
	wantAbout(t, "one after the other", 2*cycle, p.Minutes)
	want := map[string]float64{"--max-new-hosts 1": cycle, "--min-healthy 0": cycle}
	for _, way := range p.Alternatives {
		wantAbout(t, way.Change, want[way.Change], way.Minutes)
	}
	wantSame(t, "the alternatives", len(want), len(p.Alternatives))
	// A failed boot is noticed after 40 minutes, and its host is then scrubbed again.
	wantAbout(t, "the rollback", cycle-12+40+cycle, p.Rollback.Minutes)
}

func TestARefusalComesWithWhatWouldWork(t *testing.T) {
	t.Parallel()
	p := planOf(t, play(t, group("size: 2"), "plan refresh ci --min-healthy 100 --image "+newImage).Commands[0], 1)
	var ways []string
	for _, way := range p.Alternatives {
		ways = append(ways, way.Change)
	}
	wantSame(t, "the refusal", "NoCapacity", string(p.Error.Code))
	wantSame(t, "the ways out", []string{"--max-new-hosts 1", "--min-healthy 50"}, ways)
}

func TestTimesThatWereSeenReplaceTheDefaults(t *testing.T) {
	t.Parallel()
	const replace, swap = " ci --strategy replace --no-skip-matching", " ci --image " + newImage
	result := play(t, group("size: 1")+"timings: {scrub: 45m, boot: 7m, swap: 21m}\n",
		"plan refresh"+replace, "refresh"+replace, "refresh"+swap, "plan refresh"+replace, "plan refresh ci --image "+oldImage)
	wantSame(t, "the timings at first", []plan.Timing{{Of: "scrub", Minutes: 110}, {Of: "boot", Minutes: 12}}, planOf(t, result.Commands[0], 0).Timings)
	replacing, swapping := planOf(t, result.Commands[3], 0), planOf(t, result.Commands[4], 0)
	wantAbout(t, "a replace", 10+45+3+7, replacing.Minutes)
	wantAbout(t, "a swap", 21, swapping.Minutes)
	for _, timing := range slices.Concat(replacing.Timings, swapping.Timings) {
		wantSame(t, "the times that a "+timing.Of+" was seen", 1, timing.Seen)
	}
}

func TestTheCopyHasWhatIsUnderWay(t *testing.T) {
	t.Parallel()
	s, err := scenario.Parse("stopping.yaml", []byte(unswappable(oneMac(""))+
		"steps: [{at: 0m, outside: stop, target: "+mac+"}, {at: 1m, run: plan relaunch "+mac+" --image "+newImage+"}]"))
	if err != nil {
		t.Fatal(err)
	}
	p := planOf(t, simulate(t, s).Commands[0], 0)
	wantSame(t, "what is in service, and so can go down", []any{0, false}, []any{p.InService, p.Downtime})
	if p.Minutes < 110+12 {
		t.Errorf("%.0f minutes leave no time for the scrub that is due", p.Minutes)
	}
}

func TestAScenarioReachesNoFiles(t *testing.T) {
	t.Parallel()
	page := filepath.Join(t.TempDir(), "plan.html")
	for _, command := range play(t, oneMac(""), "plan relaunch "+mac+" --html "+page, "status --from ../sim/snapshot/testdata/ci").Commands {
		wantSame(t, command.Stderr, 2, command.Exit)
	}
	if _, err := os.Stat(page); err == nil {
		t.Error("the page was written")
	}
}
