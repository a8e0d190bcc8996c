package bench

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/timeline"
)

// An Incident is what a new image meets on its way onto a group of 20 Macs that are running builds.
type Incident string

// The incidents. In all but the first, each Mac protects itself from scale-in while it builds, and every rival waits for that.
const (
	UnprotectedBuilds Incident = "running builds"
	ProtectedBuilds   Incident = "builds that protect their Mac"
	BadImage          Incident = "an image that does not boot"
	KilledController  Incident = "a killed controller"
	ScalerShrinks     Incident = "a scaler"
)

// Incidents lists them all, and IncidentContenders those that take less than a day over the change.
var (
	Incidents          = []Incident{UnprotectedBuilds, ProtectedBuilds, BadImage, KilledController, ScalerShrinks}
	IncidentContenders = []Contender{SwapScript, NativeSwap, NativeAuto, Local, Deployed}
)

const (
	incidentMacs = 20
	// incidentLasts is how long builds come, and how long a rival is left to try.
	incidentLasts = 12 * time.Hour
	// changeBegins leaves the fleet time to get busy.
	changeBegins = 30 * time.Minute
	// The controller is killed at strikes, and started again an hour later. The scaler lowers the size to shrunkSize then.
	strikes    = changeBegins + 40*time.Minute
	shrunkSize = 16
)

// A Damage is what one contender let an incident do.
type Damage struct {
	Incident  Incident  `json:"incident"`
	Contender Contender `json:"contender"`
	// Wanted is the group's size at the end. InService are the Macs that serve then, Changed of them on the new image.
	Wanted    int `json:"wanted"`
	InService int `json:"inService"`
	Changed   int `json:"changed"`
	// Minutes run until the last Mac has entered or left service. They are 0 unless all were changed.
	Minutes           float64 `json:"minutes"`
	BuildsLost        int     `json:"buildsLost"`
	MinutesBelowFloor float64 `json:"minutesBelowFloor"`
	HostsBought       int     `json:"hostsBought"`
	// Violations are the audit's, for macwarden only.
	Violations []string `json:"violations,omitempty"`
}

func (i Incident) sizeAt(at time.Duration) int {
	if i == ScalerShrinks && at >= strikes {
		return shrunkSize
	}
	return incidentMacs
}

// Withstand runs one contender through an incident.
func Withstand(ctx context.Context, incident Incident, c Contender, seed uint64) (Damage, error) {
	w, options, other := Workload{Macs: incidentMacs, Change: Swappable, Seed: seed, badImage: incident == BadImage}, quick(seed), &rival{}
	text, settings, line := "", fmt.Sprintf("protectsBuilds: %t", incident != UnprotectedBuilds), "rival"
	switch c {
	case SwapScript:
		other.do = w.swapGroupInTurn
	case NativeSwap:
		text, settings = "assume: {nativeSwapOnHosts: true}\n", settings+`, source: images, version: "1"`
		other.do = func(ctx context.Context, process sim.Process) error {
			return refreshOnce(ctx, process, nativeSwap(), incident)
		}
	case NativeAuto:
		text, settings = fmt.Sprintf("quotas: {%s: %d}\n", fleet.Family(oldType), 2*incidentMacs), settings+`, autoAllocate: true, version: "1"`
		other.do = func(ctx context.Context, process sim.Process) error { return w.launchAllOnce(ctx, process, incident) }
	default:
		line = fmt.Sprintf("refresh %s --image %s --min-healthy %d --protected refresh", groupName, newImage, minHealthy)
		if c == Deployed {
			text, settings = "engine: aws\n", settings+", drain: 10s, tags: {"+managed+"}"
		} else {
			settings += `, tags: {"macwarden:drain": drain}`
		}
	}
	if other.do != nil {
		options.Product = other
	}
	// The builds keep 60% of the Macs busy.
	text += fmt.Sprintf("groups: [{name: %s, image: %s, size: %d, min: 0, %s}]\n", groupName, oldImage, incidentMacs, settings)
	text += fmt.Sprintf("jobs: [{group: %s, every: 100s, times: %d, takes: 20m}]\nsteps:\n%s", groupName, incidentLasts/(100*time.Second), incident.steps(c, line))
	run, err := w.play(ctx, text, options)
	if err = cmp.Or(err, other.failure); err != nil {
		return Damage{}, fmt.Errorf("%s with %s: %w", c, incident, err)
	}
	return incident.judge(c, run), nil
}

func (i Incident) steps(c Contender, line string) string {
	begin := func(at time.Duration) string { return fmt.Sprintf("- {at: %s, run: %q}\n", at, line) }
	steps := begin(changeBegins)
	switch {
	case i == KilledController && c != NativeSwap && c != NativeAuto:
		// A native refresh has no process of ours to kill, and the stack goes on without its command.
		if steps += fmt.Sprintf("- {at: %s, outside: kill}\n", strikes); c != Deployed {
			steps += begin(strikes + time.Hour)
		}
	case i == ScalerShrinks:
		const writes = "- {at: %s, every: 1m, times: %d, outside: set-desired, target: " + groupName + ", value: %d}\n"
		steps += fmt.Sprintf(writes, "0m", strikes/time.Minute, incidentMacs) + fmt.Sprintf(writes, strikes, (incidentLasts-strikes)/time.Minute, shrunkSize)
	}
	return steps
}

func (i Incident) judge(c Contender, run *sim.Result) Damage {
	levels := timeline.OfSimulation(run.Timeline, 0, 0).Capacity
	last := levels[len(levels)-1]
	d := Damage{
		Incident: i, Contender: c, Wanted: i.sizeAt(incidentLasts), InService: last.InService, Changed: run.OnImage[newImage],
		BuildsLost: run.Jobs.Killed, HostsBought: run.HostsAllocated,
	}
	if d.Changed == d.Wanted {
		d.Minutes = rounded((last.At - changeBegins).Minutes(), 0)
	}
	for at, n := time.Duration(0), 0; at < incidentLasts; at += time.Second {
		for n+1 < len(levels) && levels[n+1].At <= at {
			n++
		}
		if levels[n].InService < (Workload{Macs: i.sizeAt(at)}).floor() {
			d.MinutesBelowFloor += time.Second.Minutes()
		}
	}
	if d.MinutesBelowFloor = rounded(d.MinutesBelowFloor, 1); c.ours() {
		d.Violations = run.Violations
	}
	return d
}

// DamageMisses says, in a sentence each, where macwarden let an incident do harm. A scaler
// that shrinks the group while some Macs are being changed takes it below the floor itself.
func DamageMisses(results []Damage) (misses []string) {
	for _, d := range results {
		toChange := d.Wanted
		if d.Incident == BadImage {
			toChange = 0
		}
		harmed := d.BuildsLost+d.HostsBought+len(d.Violations) > 0 || d.MinutesBelowFloor > 0 && d.Incident != ScalerShrinks || d.InService != d.Wanted || d.Changed != toChange
		if d.Contender.ours() && harmed {
			misses = append(misses, fmt.Sprintf("%s with %s: %d of %d in service and %d changed, %d builds lost, %v minutes below the floor, %d hosts bought, and the violations %q.",
				d.Contender, d.Incident, d.InService, d.Wanted, d.Changed, d.BuildsLost, d.MinutesBelowFloor, d.HostsBought, d.Violations))
		}
	}
	return misses
}
