package acceptance_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A cut takes one safeguard out of one source file.
type cut struct{ file, from, to string }

const twoSpares = "name: sabotage\n" + twoImages + `hosts: [{id: h-0a00000000000000a}, {id: h-0b00000000000000b}, {id: h-0c00000000000000c}]
instances: [{id: ` + mac + `, host: h-0a00000000000000a, image: ` + oldImage + `}]
`

const surge = `{at: 0m, run: relaunch ` + mac + ` --strategy surge --host h-0b00000000000000b --host h-0c00000000000000c}`

const fourMacs = "name: sabotage\n" + unswappableImages + `groups: [{name: ci, image: ` + oldImage + `, size: 4, autoAllocate: true}]
steps: [{at: 0m, run: refresh ci --image ` + newImage + `}]`

const sized = "name: sabotage\nengine: aws\nuntil: 20m\n" + twoImages + groupCI + "size: 1, min: 0, max: 9, tags: {" + managedTag + "}}]\n"

// safeguards lists how to take each safeguard out, a scenario that then does
// harm, and what the audit has to say of it.
var safeguards = []struct {
	name, scenario, violation string
	cuts                      []cut
}{
	{"client token", twoSpares + "faults: {crash: 0.7}\nsteps: [" + surge + "]", "live successors", []cut{
		{"internal/cloud/launch.go", "ClientToken: text(action.Token), MinCount", "MinCount"},
	}},
	{"lock", twoSpares + "steps: [" + surge + ", " + strings.Replace(surge, "0m", "1m", 1) + "]", "live successors", []cut{
		{"internal/fleet/relaunch/relaunch.go", "	return o.Target\n", "	return string(o.ID)\n"},
		{"internal/fleet/tags.go", "return OperationID(t[TagOperation])", `return ""`},
	}},
	{"floor", fourMacs, "below its floor", []cut{
		{"internal/fleet/rollout/asg/layout.go", "floor: r.Request.Floor(desired)", "floor: 0"},
	}},
	{"contained canary", canaryAndScaleOut, "The canary of ci leaked", []cut{
		{"internal/fleet/rollout/asg/canary.go", "r.Contained = true", "r.Contained = false"},
	}},
	{"maxHosts", sized + "config: {capacity: {ci: {maxHosts: 2, queue: {buildkite: {org: example, queue: ci}}}}}\njobs: [{group: ci, at: 0m, count: 9, takes: 10m}]", "beyond its maxHosts", []cut{
		{"internal/config/capacity.go", "	return p, errors.Join(v.mistakes...)", "	p.MaxHosts++\n	return p, errors.Join(v.mistakes...)"},
	}},
	{"idle Macs only", sized + "config: {capacity: {ci: {maxHosts: 2, schedule: [{when: Mon-Sun 08:00-09:15, macs: 1}]}}}\njobs: [{group: ci, at: 0m, count: 1, takes: 30m}]", "in the middle of a build", []cut{
		{"internal/events/capacity_members.go", "known && percent < idleCPU", "known || percent < idleCPU"},
	}},
	{"give-back", fourMacs, "ci-hosts", []cut{
		{"internal/steps/override.go", "case share == nil:", "case true:"},
	}},
}

// apply returns the file's source with the cut made.
func (c cut) apply(t *testing.T) string {
	t.Helper()
	source, err := os.ReadFile(filepath.Join("..", "..", c.file))
	if err != nil {
		t.Fatalf("point the cut of %q at the file that holds it now: %v", c.from, err)
	}
	if n := strings.Count(string(source), c.from); n != 1 {
		t.Fatalf("%s holds %q %d times, and the cut needs it once", c.file, c.from, n)
	}
	return strings.Replace(string(source), c.from, c.to, 1)
}

// Only the soak builds the product without its safeguards. This tells whoever
// moves one of them at once.
func TestEachSabotageStillApplies(t *testing.T) {
	t.Parallel()
	for _, safeguard := range safeguards {
		t.Run(safeguard.name, func(t *testing.T) {
			parse(t, safeguard.scenario)
			for _, c := range safeguard.cuts {
				c.apply(t)
			}
		})
	}
}
