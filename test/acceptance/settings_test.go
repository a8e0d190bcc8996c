package acceptance_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/store"
)

type shownConfig struct {
	Config            config.Config
	Source, AppliedBy string
}

var comesBack = "engine: aws\ntimings: {scrub: 5m}\n" + twoImages + macAlone("dataVolumes: 1", `"macwarden:relaunch": on-stop`)

func TestAppliedSettingsTakeEffectWithinAMinute(t *testing.T) {
	t.Parallel()
	result := workstation{files: map[string]string{"observe.yaml": "observeOnly: true", "act.yaml": "observeOnly: false"}}.play(t, "name: applied\nuntil: 100m\n"+comesBack+`
steps:
  - {at: 4m, run: config apply observe.yaml, exit: 0}
  - {at: 5m, outside: stop, target: `+mac+`}
  - {at: 35m, outside: start, target: `+mac+`}
  - {at: 59m, run: ops list}
  - {at: 60m, run: config apply act.yaml, exit: 0}
  - {at: 61m, outside: stop, target: `+mac+`}
  - {at: 99m, run: ops list}
expect: {onImage.`+oldImage+`: 1}`)
	type list struct{ Operations []struct{ Kind string } }
	if held, freed := output[list](t, result.Commands[1]), output[list](t, result.Commands[3]); len(held.Operations) != 0 || len(freed.Operations) != 1 {
		t.Errorf("the stack began %v while it was to observe, and %v afterwards", held, freed)
	}
}

func TestApplyShowsTheDifferenceAndWhatNeedsADeployment(t *testing.T) {
	t.Parallel()
	result := workstation{files: map[string]string{
		"new.yaml": "pools: {build: {budget: 3}}\nallow: {documents: [Drain]}",
		"bad.yaml": "pools:\n  build: {budget: 9}\nrefreshWindow: Caturday",
	}}.play(t, "name: difference\nconfig: {allow: {documents: []}, pools: {build: {budget: 1}}, refreshWindow: Sat 02:00-06:00}\n"+comesBack+`
steps:
  - {at: 1m, run: config apply new.yaml --dry-run text, exit: 0}
  - {at: 2m, run: config show}
  - {at: 3m, run: config apply new.yaml text, exit: 0}
  - {at: 4m, run: config apply bad.yaml text, exit: 2}
  - {at: 5m, run: config show}
  - {at: 6m, run: config show text}
  - {at: 7m, run: config apply new.yaml, exit: 0}`)
	mustContain(t, printed(result.Commands[0]), "~ pools.build.budget 1 -> 3", "- refreshWindow Sat 02:00-06:00", "until the stack is deployed again:", "+ allow.documents Drain", "Nothing was changed")
	if shown := output[shownConfig](t, result.Commands[1]); shown.Source != "deployment" || shown.Config.Pools["build"].Budget != 1 {
		t.Errorf("after a dry run: %+v", shown)
	}
	mustContain(t, printed(result.Commands[2]), "within a minute", "A deployment is needed")
	mustContain(t, printed(result.Commands[3]), "macwarden.yaml:3: refreshWindow:", "still are")
	shown := output[shownConfig](t, result.Commands[4])
	if shown.Source != "table" || shown.AppliedBy == "" || shown.Config.Pools["build"].Budget != 3 || shown.Config.RefreshWindow != "" || strings.Contains(result.Commands[4].Stdout, `"Drain"`) {
		t.Errorf("in force: %+v", shown)
	}
	asFile, err := config.Parse("shown.yaml", []byte(result.Commands[5].Stdout))
	if differences := config.Differences(shown.Config, asFile); err != nil || len(differences) > 0 {
		t.Errorf("what show prints does not read back: %v, %v", err, differences)
	}
	if output[struct{ Applied bool }](t, result.Commands[6]).Applied {
		t.Error("the same file was applied twice")
	}
}

func TestTwoHundredPoolsAreAppliedAndTheirBudgetsHold(t *testing.T) {
	t.Parallel()
	file := "pools:\n  build: {budget: 1}\n"
	for n := range 199 {
		file += fmt.Sprintf("  mobile-release-builders-with-xcode-%05d: {budget: 2, warm: 1}\n", n)
	}
	// The audit knows only the deployed budgets. This one is another pool's, so it buys nothing by itself.
	result := workstation{files: map[string]string{"many.yaml": file}}.play(t, "name: many\nengine: aws\nconfig: {pools: {other: {budget: 1}}}\n"+twoImages+
		strings.Replace(macAlone("dataVolumes: 1", `"macwarden:relaunch": always`), "id: "+ownHost, "maintenance: false, id: "+ownHost, 1)+`
steps:
  - {at: 1m, run: config apply many.yaml, exit: 0}
  - {at: 2m, run: config show}
  - {at: 5m, outside: fail-host, target: `+ownHost+`}
until: 40m
expect: {hostsAllocated: 1, onImage.`+oldImage+`: 1}`)
	if pools := output[shownConfig](t, result.Commands[1]).Config.Pools; len(pools) != 200 {
		t.Errorf("%d pools are in force", len(pools))
	}
}

func storingSettings(body string) func(context.Context, store.Backend) error {
	return func(ctx context.Context, backend store.Backend) error {
		return overwrite(ctx, backend, storedItem{Kind: "settings", Key: "applied", Body: []byte(body)})
	}
}

func TestDamagedSettingsMakeTheStackObserveAndSaySo(t *testing.T) {
	t.Parallel()
	playWithArchivist(t, "name: damaged\nuntil: 45m\n"+comesBack+`
steps: [{at: 1m, run: `+handOver+`}, {at: 5m, outside: stop, target: `+mac+`}]
expect: {onImage.`+oldImage+`: 0, stack.notifications: {min: 1}}`, 1, storingSettings(`{"settings": 7}`))
}

func TestADeploymentOfOtherSettingsEndsThoseThatWereApplied(t *testing.T) {
	t.Parallel()
	playWithArchivist(t, "name: superseded\nuntil: 25m\n"+comesBack+`
steps: [{at: 1m, run: `+handOver+`}, {at: 5m, outside: stop, target: `+mac+`}]
expect: {onImage.`+oldImage+`: 1, stack.calls.watcher.GetParameter: 1}`, 1, storingSettings(`{"settings": {"observeOnly": true}, "over": "0123456789abcdef", "at": "2026-01-01T00:00:00Z"}`))
}

func TestApplyNeedsAStack(t *testing.T) {
	t.Parallel()
	result := playText(t, "name: none\nsteps: [{at: 0m, run: config apply}]\nexpect: {errorCode: NotFound}")
	mustContain(t, result.Commands[0].Stdout, "macwarden stack deploy")
}

func TestApplyWarnsOfAPolicyThatItsGroupWouldHoldBack(t *testing.T) {
	t.Parallel()
	result := workstation{files: map[string]string{
		"wide.yaml": "capacity: {ci: {min: 1, maxHosts: 5}, nightly: {maxHosts: 1}}",
		"fits.yaml": "capacity: {ci: {min: 4, maxHosts: 4}}",
	}}.play(t, "name: held-back\nengine: aws\n"+twoImages+`groups: [{name: ci, image: `+oldImage+`, size: 4, tags: {"macwarden:managed": "true"}}]
steps:
  - {at: 1m, run: config apply wide.yaml --dry-run text, exit: 0}
  - {at: 2m, run: config apply fits.yaml --dry-run text, exit: 0}`)
	mustContain(t, printed(result.Commands[0]), "minimum size of 4, so it will not shrink to its policy's min of 1", "maximum size of 4", `named "nightly"`)
	if said := printed(result.Commands[1]); strings.Contains(said, "Warning") {
		t.Errorf("a policy that fits gets:\n%s", said)
	}
}
