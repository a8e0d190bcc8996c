package acceptance_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/scenario"
)

func seeded(seed uint64) dice {
	source := rand.New(rand.NewPCG(seed, 1))
	return func(least, most int) int { return least + source.IntN(most-least+1) }
}

// randomAssumptions sets every switch, whichever there are, either way.
func randomAssumptions(d dice) string {
	var settings []string
	for field := range reflect.TypeFor[scenario.Assumptions]().Fields() {
		if d.chance(40) {
			settings = append(settings, fmt.Sprintf("%s: %t", field.Tag.Get("yaml"), d.chance(50)))
		}
	}
	return "assume: {" + strings.Join(settings, ", ") + "}\n"
}

func heavyFaults(d dice) string {
	return fmt.Sprintf("faults: {throttle: %v, loseReply: %v, crash: %v, dropEvents: %v, duplicateEvents: %v}\n",
		pick(d, 0.3, 0.45), pick(d, 0.1, 0.25), pick(d, 0.05, 0.1), pick(d, 0.2, 0.5, 1), pick(d, 0.2, 0.5)) + randomAssumptions(d)
}

// chaos is a scenario in which anything may happen. No harm may be done, and
// where nobody interferes the work must get done, or be undone, whatever the faults.
func chaos(d dice) string {
	faults := heavyFaults(d)
	boots := d.chance(80)
	images := fmt.Sprintf("images: [{id: %s}, {id: %s, boots: %t}]\n", oldImage, newImage, boots)
	if d.chance(50) {
		return chaoticMac(d, images+faults, boots)
	}
	c := randomGroup(d)
	c.faults, c.size, c.deployed = faults, min(c.size, 4), c.deployed && d.chance(50)
	c.flags = append(c.flags, "--poll 30s --boot-timeout 20m --timeout 2h")
	c.disturb(d)
	at := fmt.Sprintf("%ds", d(30, 3000))
	switch d(0, 7) {
	case 0:
		c.steps = append(c.steps, fmt.Sprintf(`{at: %s, run: "ops cancel {operation}"}`, at))
	case 1:
		if c.deployed {
			c.steps = append(c.steps, fmt.Sprintf("{at: %s, outside: abort-execution, target: ci}", at))
		} else {
			c.steps = append(c.steps, fmt.Sprintf("{at: %s, outside: expire-credentials, value: 20m}", at))
		}
	case 2:
		c.steps = append(c.steps, fmt.Sprintf("{at: %ds, outside: hang, target: ci}", d(30, 400)))
	case 3:
		c.steps = append(c.steps, fmt.Sprintf("{at: %s, outside: %s, target: ci}", at, pick(d, "stop", "fail-host", "agent-exits", "degrade-host")))
	case 5:
		if !c.deployed && len(c.steps) == 0 {
			c.steps = append(c.steps, fmt.Sprintf("{at: %s, outside: kill}", at), fmt.Sprintf("{at: %s, outside: lose-state}", at), `{at: 55m, run: "restore ci --poll 30s --boot-timeout 20m --timeout 2h"}`)
		}
	case 4:
		if c.deployed {
			c.unasked = pick(d, "new-image", "native-refresh")
		} else if d.chance(30) {
			c.steps = append(c.steps, fmt.Sprintf("{at: %s, outside: new-image, target: ci, value: %s}", at, oldImage))
		}
	}
	switch {
	case len(c.steps) > 0 || c.unasked != "":
		return c.text(images)
	case boots && !c.impossible():
		return c.text(images) + fmt.Sprintf("expect: {status: succeeded, rebalanced: 0, onImage.%s: %d}\n", newImage, c.size)
	}
	return c.text(images) + fmt.Sprintf("expect: {status: failed, rebalanced: 0, onImage.%s: %d}\n", oldImage, c.size)
}

func chaoticMac(d dice, setting string, boots bool) string {
	engine, tags := "local", `"macwarden:pool": build`
	deployed := d.chance(10)
	if deployed {
		engine, tags = "aws", tags+`, "macwarden:managed": "true"`
	}
	own := tags + pick(d, "", `, "macwarden:drain": drain, "macwarden:undrain": undrain, "macwarden:ready": ready`)
	hosts := []string{"{id: h-0a00000000000000a, recovery: " + pick(d, "false", "false", "true") + ", tags: {" + tags + "}}", "{id: h-0b00000000000000b, type: mac-m4.metal, tags: {" + tags + "}}"}
	if d.chance(50) {
		hosts = append(hosts, fmt.Sprintf("{id: h-0c00000000000000c, scrubLeft: %dm, tags: {%s}}", d(0, 40), tags))
	}
	command := fmt.Sprintf("relaunch %s %s --max-new-hosts %d --poll 30s --boot-timeout 20m --timeout 2h", mac, pick(d,
		"--image "+newImage+" --if-changed", "--image "+newImage+" --strategy replace --init-rate 100", "--image "+newImage+" --strategy surge --force", "--image "+newImage+" --delete-root",
		"--type mac-m4.metal", "--type mac-m4.metal --image "+newImage, "--strategy move"), pick(d, 0, 0, 1))
	steps, at := []string{fmt.Sprintf("{at: 0m, run: %q}", command)}, d(5, 2500)
	switch again := fmt.Sprintf("{at: %ds, run: %q}", at+d(1, 6000), command); d(0, 10) {
	case 0:
		steps = append(steps, fmt.Sprintf("{at: %ds, outside: %s}", at, pick(d, "kill", "interrupt")), again)
	case 1:
		steps = append(steps, fmt.Sprintf(`{at: %ds, run: "ops cancel {operation}"}`, at), `{at: 4h, run: "ops resume {operation}"}`)
	case 2:
		steps = append(steps, fmt.Sprintf("{at: %ds, outside: fail-host, target: h-0a00000000000000a}", at))
	case 6:
		host := pick(d, hosts...)[len("{id: "):][:len("h-0a00000000000000a")]
		steps = append(steps, fmt.Sprintf("{at: %ds, outside: %s, target: %s}", at, pick(d, "fail-host", "degrade-host", "fail-host, value: released-permanent-failure", "health-notice"), host))
	case 7:
		steps = append(steps, fmt.Sprintf("{at: %ds, outside: modify-mac, target: %s, value: %dm}", at, mac, d(1, 90)))
	case 3:
		steps = append(steps, fmt.Sprintf("{at: %ds, outside: %s, target: %s}", at, pick(d, "terminate", "stop", "hang"), mac))
	case 4:
		steps = append(steps, fmt.Sprintf("{at: %ds, outside: launch, target: h-0a00000000000000a, value: %s}", at, oldImage))
	case 5:
		steps = append(steps, again)
	}
	if len(steps) == 1 {
		image := oldImage
		noHostToSurgeOn := len(hosts) == 2 && strings.Contains(command, "surge --force --max-new-hosts 0")
		if boots && strings.Contains(command, newImage) && !noHostToSurgeOn {
			image = newImage
		}
		setting += fmt.Sprintf("expect: {onImage.%s: 1}\n", image)
	}
	if d.chance(30) {
		setting = fromMarketplace(setting)
	}
	if deployed {
		own += `, "macwarden:relaunch": always`
	}
	return fmt.Sprintf("name: random\nengine: %s\ntimings: {scrub: 30m, stale: %s}\n%shosts:\n  - %s\ninstances:\n  - {id: %s, host: h-0a00000000000000a, image: %s, rootGiB: %d, "+
		"dataVolumes: %d, elasticIp: %t, userData: \"TOKEN=s3cret\", tags: {%s}}\nsteps:\n  - %s\n",
		engine, pick(d, "5s", "15s"), setting, strings.Join(hosts, "\n  - "), mac, oldImage, pick(d, 100, 300), d(0, 2), d.chance(50), own, strings.Join(steps, "\n  - "))
}

// smallChaos is for at most four Macs, with up to half of all calls failing.
func smallChaos(seed uint64) string {
	if seed%3 == 0 {
		return steeredChaos(seeded(seed))
	}
	return chaos(seeded(seed))
}

// survive plays a random scenario. A failure prints the file that reproduces it.
func survive(t reporter, text string, seed uint64) *sim.Result {
	t.Helper()
	options := cli.SimOptions(seed)
	options.Quick = true
	result := run(t, parse(t, text), options)
	if problems := problemsOf(result); len(problems) > 0 {
		t.Fatalf("%s\n\nTo reproduce it, run macwarden simulate --seed %d on:\n%s\n%s", strings.Join(problems, "\n"), seed, text, transcript(result))
	}
	return result
}

func TestChaosDoesNoHarm(t *testing.T) {
	t.Parallel()
	// In the first two an agent ends its own instance while the desired size is being changed.
	// In the third, the repeat of a launch whose answer was lost is refused its own address.
	// In the last two, throttling holds a change of size back for longer than reads lag.
	chosen := []uint64{1643, 3071, 4028, 233, 1510}
	for seed := range uint64(40) {
		chosen = append(chosen, seed)
	}
	for _, seed := range chosen {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			survive(t, smallChaos(seed), seed)
		})
	}
}
