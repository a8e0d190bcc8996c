package acceptance_test

import (
	"fmt"
	"slices"
	"strings"
)

// steeredChaos is chaos for a rollout that people hold, approve, cancel and roll back, over a group or over tagged Macs.
func steeredChaos(d dice) string {
	faults := heavyFaults(d)
	boots := d.chance(85)
	images := fmt.Sprintf("images: [{id: %s}, {id: %s, boots: %t}]\n", oldImage, newImage, boots)
	flags := []string{"--poll 30s --boot-timeout 20m --timeout 2h", pick(d, "--canary 1", "--canary 1", "--canary 2 --bake-time 10m", "--canary 1 --checkpoints 50,100 --checkpoint-delay 5m", "--checkpoints 50,100 --checkpoint-delay 5m")}
	for _, flag := range []string{"--hold", "--tolerate 1", "--init-rate 300"} {
		if d.chance(40) {
			flags = append(flags, flag)
		}
	}
	var steps []string
	if slices.Contains(flags, "--hold") {
		// Most of these come too early, or twice.
		steps = append(steps, fmt.Sprintf(`{at: %dm, every: 70m, times: 12, run: "ops approve {operation}"}`, d(5, 90)))
	}
	undoing := pick(d, "", "", "cancel", "cancel --rollback", "cancel --rollback", "rollback")
	if flag, cancels := strings.CutPrefix(undoing, "cancel"); cancels {
		steps = append(steps, fmt.Sprintf(`{at: %ds, run: "ops cancel {operation}%s"}`, d(10, 4000), flag))
	}
	if d.chance(35) {
		return chaoticRollout(d, images+faults, flags, steps, undoing, boots)
	}
	c := randomGroup(d)
	c.faults, c.size, c.flags, c.deployed = faults, min(c.size, 4), flags, c.deployed && d.chance(60)
	at := fmt.Sprintf("%ds", d(30, 4000))
	switch d(0, 4) {
	case 0, 1:
		c.settings = append(c.settings, fmt.Sprint("max: ", c.size+2))
		c.steps = append(c.steps, fmt.Sprintf("{at: %s, outside: set-desired, target: ci, value: %d}", at, c.size+d(1, 2)))
	case 2:
		c.disturb(d)
	}
	undisturbed := len(c.steps) == 0 && !c.impossible()
	if undoing == "rollback" {
		steps = append(steps, fmt.Sprintf("{at: 14h, run: rollback ci --poll 30s --max-new-hosts %d}", c.size))
	}
	// With a stack, {operation} may be a lifecycle hook's, and a held rollout would wait for ever.
	c.settings = slices.DeleteFunc(c.settings, func(setting string) bool { return c.deployed && setting == "drain: 20m" })
	switch c.steps = append(c.steps, steps...); {
	case !undisturbed || strings.HasPrefix(undoing, "cancel"):
		return c.text(images)
	case boots && undoing == "":
		return c.text(images) + fmt.Sprintf("expect: {onImage.%s: %d}\n", newImage, c.size)
	}
	return c.text(images) + fmt.Sprintf("expect: {onImage.%s: %d}\n", oldImage, c.size)
}

func chaoticRollout(d dice, setting string, flags, steps []string, undoing string, boots bool) string {
	size, minHealthy, engine, tags := d(1, 4), pick(d, 90, 50, 0), "local", "team: ios"
	if d.chance(15) {
		engine, tags = "aws", managedTag
	}
	if d.chance(40) {
		tags += `, "macwarden:drain": drain, "macwarden:undrain": undrain`
	}
	line := fmt.Sprintf("%s --min-healthy %d %s", refreshTagged, minHealthy, strings.Join(flags, " "))
	if d.chance(25) {
		line += " --strategy replace"
	}
	floor, at := min((size*minHealthy+99)/100, size-1), d(10, 3000)
	expect := fmt.Sprintf("minInService: {min: %d}", floor)
	switch disturbance := d(0, 5); {
	case disturbance == 0 && engine == "local":
		steps = append(steps, fmt.Sprintf("{at: %ds, outside: kill}", at), fmt.Sprintf("{at: %ds, run: %q}", at+d(1, 900), line))
	case disturbance == 1:
		steps, expect = append(steps, fmt.Sprintf("{at: %ds, outside: %s, target: i-0c%015x}", at, pick(d, "terminate", "stop", "hang"), d(1, size))), ""
	case undoing == "" && boots:
		expect += fmt.Sprintf(", onImage.%s: %d", newImage, size)
	case !strings.HasPrefix(undoing, "cancel"):
		expect += fmt.Sprintf(", onImage.%s: %d", oldImage, size)
	}
	if undoing == "rollback" {
		steps = append(steps, "{at: 14h, run: rollback --tag role=build --poll 30s}")
	}
	steps = slices.Insert(steps, 0, fmt.Sprintf("{at: 0m, run: %q}", line))
	return fmt.Sprintf("name: random\nengine: %s\ntimings: {scrub: 30m}\n%s%s\nsteps:\n  - %s\nexpect: {%s}\n", engine, setting, taggedMacs(size, tags), strings.Join(steps, "\n  - "), expect)
}
