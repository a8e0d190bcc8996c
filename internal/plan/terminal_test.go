package plan_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
	"github.com/macwarden/macwarden/internal/plan"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/scenario"
	"github.com/macwarden/macwarden/internal/wording"
)

// A person runs a scenario's commands at a terminal, with files, and says yes to each question.
type person struct {
	cli.Product
	screen *strings.Builder
}

var begun = regexp.MustCompile(`Operation (\w+) has begun`)

func (p person) Command(ctx context.Context, process sim.Process, args []string) int {
	screen := report.Screen{Out: p.screen}
	if n := slices.Index(args, "ID"); n >= 0 {
		args[n] = begun.FindStringSubmatch(p.screen.String())[1]
	}
	return cli.Run(ctx, cli.Env{
		Stdin: strings.NewReader("y\n"), Stdout: screen, Stderr: screen, Getenv: process.Getenv, Environment: plan.Environment(process),
	}, args[:len(args)-len([]string{"--yes", "--json"})])
}

// atATerminal runs a scenario, in which ID stands for the first operation's id, and returns what was shown.
func atATerminal(t *testing.T, text string) (*sim.Result, string) {
	t.Helper()
	s, err := scenario.Parse("terminal.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	var screen strings.Builder
	result, err := sim.Run(t.Context(), s, sim.Options{Product: person{screen: &screen}, Seed: 1, Quick: true})
	if err != nil || !result.Passed() {
		t.Fatalf("%v %v\n%s", err, result, &screen)
	}
	// Whether progress is shown depends on how busy this machine is.
	return result, regexp.MustCompile(`(?m)^(Rehearsing|Reading).*…\n`).ReplaceAllString(screen.String(), "")
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestTheConfirmationShowsTheSamePlan(t *testing.T) {
	t.Parallel()
	for line, account := range map[string]string{"relaunch " + mac: oneMac(`userData: hunter2hunter2, tags: {Name: "a\e[2Jb"}`), "refresh ci": group("size: 2, userData: hunter2hunter2")} {
		line += " --image " + newImage
		_, planned := atATerminal(t, account+"steps: [{at: 0m, run: plan "+line+", exit: 0}]")
		_, asked := atATerminal(t, account+"steps: [{at: 0m, run: "+line+", exit: 0}]")
		wantIn(t, planned, "swap, because only the image changes", "swap 15m (default)")
		if strings.HasPrefix(line, "refresh") {
			planned += "Warning: " + wording.Text(rollout.BuildsWillEnd(2, 2)) + "\n"
		}
		wantIn(t, asked, planned+"Go ahead? [y/N] ")
		if strings.Contains(asked, "hunter2") || strings.Contains(asked, "\x1b") {
			t.Errorf("user data or an escape sequence is in:\n%q", asked)
		}
	}
}

func TestAnAccountThatCannotBeSimulatedDoesNotBlockTheWork(t *testing.T) {
	t.Parallel()
	// Only the copy reads the firmware, as these images name no macOS version.
	const account, line = "deny: [ec2:DescribeMacHosts]\n", "relaunch " + mac + " --image " + newImage
	result, shown := atATerminal(t, oneMac("")+account+"steps: [{at: 0m, run: plan "+line+" --fail-on-downtime, exit: 1}, {at: 1m, run: "+line+", exit: 0}]")
	wantIn(t, shown, "The checks pass, but this account cannot be simulated", "This account cannot be simulated", "DescribeMacHosts", "swap, because only the image changes")
	wantSame(t, "the swaps", 1, result.Swapped)
}

func TestSavedFilesNeedNoAccount(t *testing.T) {
	t.Parallel()
	const from = " --from ../sim/snapshot/testdata/ci"
	page := filepath.Join(t.TempDir(), "plan.html")
	result, shown := atATerminal(t, "name: empty\nsteps:\n"+
		"- {at: 0m, run: plan relaunch i-0d3c45e567f4a7c15 --strategy surge --image "+newImage+from+" --html "+page+", exit: 0}\n"+
		"- {at: 1m, run: status "+mac+from+", exit: 0}\n"+
		"- {at: 2m, run: plan refresh other"+from+", exit: 2}\n")
	wantIn(t, shown, `Plan: refresh the group "ci"`, "surge, because", "h-0a00000000000000a  mac2.metal  us-east-1a  occupied", "--auto-scaling-group-names other")
	wantSame(t, "the calls to AWS", map[string]int{}, result.Calls)
	wantSame(t, "the page's lanes", []string{"idle booting serving", "serving stopping", "serving"}, lanesOn(t, page))
}

// lanesOn lists the activities in each lane of a page.
func lanesOn(t *testing.T, page string) (lanes []string) {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	for _, lane := range regexp.MustCompile(`(?m)^<div class="row lane">.*`).FindAllString(string(text), -1) {
		var activities []string
		for _, span := range regexp.MustCompile(`<b>(\w+)</b>`).FindAllStringSubmatch(lane, -1) {
			activities = append(activities, span[1])
		}
		lanes = append(lanes, strings.Join(activities, " "))
	}
	return lanes
}

func TestAnOperationIsDrawnFromItsLog(t *testing.T) {
	t.Parallel()
	const cycle = "serving stopping scrubbing booting serving"
	for _, c := range []struct {
		account, line, capacity string
		lanes                   []string
	}{
		{unswappable(oneMac("")), "relaunch " + mac, "1 at first, 0 at the lowest", []string{cycle}},
		{oneMac(""), "relaunch " + mac + " --strategy surge --max-new-hosts 1", "1 at first, 1 at the lowest", []string{"serving stopping", "booting serving"}},
		{unswappable(group("size: 2")), "refresh ci", "2 at first, 1 at the lowest; the dashed line is the floor of 1", []string{cycle, cycle}},
	} {
		page := filepath.Join(t.TempDir(), "operation.html")
		atATerminal(t, c.account+"steps: [{at: 0m, run: "+c.line+" --image "+newImage+", exit: 0}, {at: 6h, run: ops show ID --html "+page+", exit: 0}]")
		wantSame(t, c.line, c.lanes, lanesOn(t, page))
		text, _ := os.ReadFile(page) // It was read just now.
		wantIn(t, string(text), c.capacity)
	}
}
