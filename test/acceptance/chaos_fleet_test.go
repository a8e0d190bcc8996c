package acceptance_test

import (
	"fmt"
	"strings"
	"testing"
)

// A fleetCase is a random account of up to 50 Macs: groups over several zones that may share their hosts,
// Macs outside them, operations that overlap, and a storm of failures and of other people's changes.
type fleetCase struct {
	d        dice
	deployed bool
	// boots is whether the new image does.
	boots  bool
	zones  []string
	groups []fleetGroup
	// standalone Macs are in the first zone, and tagged for a rollout.
	standalone int
	// shared is whether all groups launch through one host resource group.
	shared, sharedAllocates bool
	steps, jobs             []string
	policies                []string
	// stormLasts is in seconds.
	stormLasts int
}

type fleetGroup struct {
	name         string
	size, spares int
	settings     []string
	// sized is set if a capacity policy decides its size.
	sized bool
	// autoAllocates is set if its host resource group buys hosts by itself.
	autoAllocates bool
}

const fleetTimings = "--poll 30s --boot-timeout 20m --timeout 2h"

func fleetChaos(seed uint64) string {
	d := seeded(seed)
	c := &fleetCase{d: d, deployed: d.chance(22), zones: []string{"us-east-1a", "us-east-1b", "us-east-1c"}[:d(1, 3)], shared: d.chance(50), stormLasts: pick(d, 1800, 3600, 7200)}
	c.sharedAllocates, c.boots = c.shared && d.chance(25), d.chance(85)
	macs := pick(d, d(4, 12), d(8, 24), d(25, 50))
	c.standalone = pick(d, 0, 0, min(macs/3, 6))
	count := d(1, min(3, macs-c.standalone))
	for n := range count {
		c.addGroup([]string{"ci", "release", "nightly"}[n], (macs-c.standalone+n)/count)
	}
	for _, g := range c.groups {
		c.operateOn(g)
	}
	if c.standalone > 0 {
		c.run(d(0, 900), fmt.Sprintf("%s --min-healthy 50 --strategy %s %s", refreshTagged, pick(d, "auto", "auto", "replace"), fleetTimings))
	}
	c.storm(macs)
	return c.text()
}

func (c *fleetCase) addGroup(name string, size int) {
	d := c.d
	g := fleetGroup{name: name, size: size, spares: pick(d, 0, 1, size/4+1), sized: c.deployed && !c.shared && d.chance(40)}
	tags := `"macwarden:pool": ` + name
	if c.deployed {
		tags += `, "macwarden:managed": "true"`
	}
	drains := d.chance(40) || g.sized
	switch {
	case drains && c.deployed:
		g.settings = append(g.settings, "drain: 2m")
	case drains:
		tags += `, "macwarden:drain": drain, "macwarden:undrain": undrain`
	}
	g.settings = append(g.settings, "tags: {"+tags+"}")
	if g.autoAllocates = c.sharedAllocates || !c.shared && !g.sized && d.chance(25); c.shared {
		g.settings = append(g.settings, "resourceGroup: macs")
	} else {
		g.settings = append(g.settings, fmt.Sprint("autoAllocate: ", g.autoAllocates))
	}
	if drains && d.chance(60) || g.sized {
		c.jobs = append(c.jobs, fmt.Sprintf("{group: %s, at: 1m, every: 10m, times: %d, count: %d, takes: %dm}", name, c.stormLasts/600, d(1, size), d(2, 15)))
	}
	if g.sized {
		need := pick(d, fmt.Sprintf("queue: {buildkite: {org: example, queue: %s}}", name), fmt.Sprintf("lead: 10m, schedule: [{when: Mon-Sun 09:20-10:30, macs: %d}]", size+d(0, 2)))
		c.policies = append(c.policies, fmt.Sprintf("%s: {maxHosts: %d, min: %d, %s}", name, size+g.spares+2, size/2, need))
	}
	c.groups = append(c.groups, g)
}

func (c *fleetCase) run(at int, line string) {
	c.steps = append(c.steps, fmt.Sprintf("{at: %ds, run: %q}", at, line))
}

func (c *fleetCase) operateOn(g fleetGroup) {
	d := c.d
	line := fmt.Sprintf("refresh %s --image %s --min-healthy %d --strategy %s %s", g.name, newImage, pick(d, 50, 50, 75, 90), pick(d, "auto", "auto", "auto", "replace", "surge"), fleetTimings)
	if d.chance(15) {
		line += fmt.Sprint(" --type mac-m4.metal --wait-for-capacity 30m --max-new-hosts ", g.size+1)
	} else {
		line += fmt.Sprint(" --max-new-hosts ", pick(d, 0, 0, 2))
	}
	gates := pick(d, "", "", " --canary 1", " --canary 1 --hold", " --checkpoints 50,100 --hold", " --use-spares")
	if strings.Contains(gates, "--hold") {
		c.steps = append(c.steps, fmt.Sprintf(`{at: %dm, every: 45m, times: 16, run: "ops approve {operation:%s}"}`, d(20, 60), g.name))
	}
	at := d(0, 900)
	switch c.run(at, line+gates); d(0, 7) {
	case 0:
		c.run(at+d(30, c.stormLasts), fmt.Sprintf("ops cancel {operation:%s}%s", g.name, pick(d, "", " --rollback")))
	case 1:
		// Someone else asks for the same, and finds it running or done.
		c.run(at+d(30, c.stormLasts), line+gates)
	}
}

// storm has hosts fail and sell out, and other people change things, while the operations run.
func (c *fleetCase) storm(macs int) {
	d := c.d
	outside := func(action, target, more string) {
		c.steps = append(c.steps, fmt.Sprintf("{at: %ds, outside: %s, target: %s%s}", d(30, c.stormLasts), action, target, more))
	}
	for range d(0, macs/2+1) {
		// A group that lost hosts in one zone, and then buys its own again, moves members with no drain. The refresh only warns of that.
		if g := pick(d, c.groups...); !g.autoAllocates || len(c.zones) == 1 {
			outside(pick(d, "fail-host", "fail-host", "degrade-host", "fail-host, value: released-permanent-failure"), g.name, "")
		}
	}
	for _, g := range c.groups {
		if !c.boots {
			// A refresh that timed out before it had tried the image leaves the group launching that, until its owner steps in.
			c.steps = append(c.steps, fmt.Sprintf("{at: 14h, outside: new-image, target: %s, value: %s}", g.name, oldImage))
		}
		if g.autoAllocates {
			// A refresh cannot give such a group a size that it has too few hosts for, and says to do this.
			c.steps = append(c.steps, fmt.Sprintf("{at: 15h, outside: set-capacity, target: %s, value: 100}", c.zones[0]),
				fmt.Sprintf("{at: 15h, every: 5h, times: 2, run: restore %s --max-new-hosts 30}", g.name))
		}
	}
	for range d(0, macs/2+1) {
		g := pick(d, c.groups...)
		switch d(0, 7) {
		case 0, 1:
			if !g.sized {
				outside("set-desired", g.name, fmt.Sprint(", value: ", max(1, g.size+d(-2, 2))))
			}
		case 2:
			outside("set-capacity", pick(d, c.zones...), fmt.Sprint(", value: ", pick(d, 0, 0, 100)))
		case 3:
			if c.standalone > 0 {
				outside(pick(d, "terminate", "stop", "hang"), fmt.Sprintf("i-0c%015x", d(1, c.standalone)), "")
			}
		default:
			outside(pick(d, "terminate", "terminate", "stop", "hang", "agent-exits"), g.name, "")
		}
	}
}

func (c *fleetCase) text() string {
	d := c.d
	var zones, groups []string
	for _, zone := range c.zones {
		zones = append(zones, fmt.Sprintf("{name: %s%s}", zone, pick(d, "", "", ", capacity: 0", ", capacity: 3")))
	}
	for _, g := range c.groups {
		groups = append(groups, fmt.Sprintf("{name: %s, image: %s, size: %d, min: 0, max: %d, spareHosts: %d, zones: [%s], %s}",
			g.name, oldImage, g.size, g.size+4, g.spares, strings.Join(c.zones, ", "), strings.Join(g.settings, ", ")))
	}
	text := fmt.Sprintf("name: random\nzones: [%s]\nimages: [{id: %s}, {id: %s, boots: %t, marketplace: %t}]\n",
		strings.Join(zones, ", "), oldImage, newImage, c.boots, d.chance(30))
	text += fmt.Sprintf("faults: {throttle: 0.02, loseReply: 0.02, crash: %v, dropEvents: %v, duplicateEvents: 0.2}\n", pick(d, 0.05, 0.15), pick(d, 0.3, 0.6, 1)) + randomAssumptions(d)
	tags := "team: ios"
	if c.deployed {
		tags, text = managedTag, text+fmt.Sprintf("engine: aws\nconfig: {capacity: {%s}}\n", strings.Join(c.policies, ", "))
	}
	if c.shared {
		text += fmt.Sprintf("resourceGroups: [{name: macs, autoAllocate: %t}]\n", c.sharedAllocates)
	}
	if c.standalone > 0 {
		text += taggedMacs(c.standalone, tags) + "\n"
	}
	for key, items := range [][]string{groups, c.jobs, c.steps} {
		if len(items) > 0 {
			text += []string{"groups", "jobs", "steps"}[key] + ":\n  - " + strings.Join(items, "\n  - ") + "\n"
		}
	}
	return text + c.timings()
}

// timings has some of the first scrubs take longer, in a quarter of the cases. Only in one zone do they outlast
// the operations: a refresh that gives up with uneven zones can only warn that the group will move members.
func (c *fleetCase) timings() string {
	var scrubs []string
	for range pick(c.d, 0, 0, 0, 8) {
		if len(c.zones) == 1 {
			scrubs = append(scrubs, pick(c.d, "30m", "30m", "3h", "9h"))
		} else {
			scrubs = append(scrubs, pick(c.d, "30m", "90m"))
		}
	}
	return "timings: {scrub: 30m, scrubs: [" + strings.Join(scrubs, ", ") + "]}\n"
}

func TestAStormOverAFleetDoesNoHarm(t *testing.T) {
	t.Parallel()
	// In 1525 and 2272, checks that had passed read as still booting. In 364 and 2596, a group
	// that allocates hosts by itself ends short of members that the refresh has terminated.
	for _, seed := range []uint64{0, 1, 2, 3, 4, 5, 364, 1525, 2272, 2596} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			survive(t, fleetChaos(seed), seed)
		})
	}
}
