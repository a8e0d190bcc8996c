package timeline

import (
	"cmp"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
)

// ofPhase leaves out a launch and a start, which may be refused; the wait for health follows them at once.
var ofPhase = map[operation.Phase]Activity{
	operation.PhaseDrain: Draining, operation.PhaseDeregister: Draining, operation.PhaseSwap: Swapping, operation.PhaseStop: Stopping, operation.PhaseTerminate: Stopping,
	operation.PhaseReboot: Booting, operation.PhaseHealth: Booting, operation.PhaseRollBack: Down,
}

// OfOperation charts an operation's log, up to now if it still runs. A log
// tells when an instance was told to go and when the next one came, so a stop or
// termination is given its usual time and the rest is drawn as the scrub.
func OfOperation(record operation.Operation, now time.Time) Chart {
	op := record.Head()
	start := op.Started
	if op.Logged > len(op.Log) {
		start = op.Log[0].At
	}
	t := &tracing{drawing: newDrawing(max(time.Second, cmp.Or(op.Ended, now).Sub(start)), 0), emptying: map[string]time.Duration{}}
	t.hostOf, t.serving = map[fleet.InstanceID]string{}, map[fleet.InstanceID]bool{}
	instanceType := ""
	if change, ok := record.(*relaunch.Operation); ok && change.Job() != nil {
		job := change.Job()
		instanceType, t.hostOf[job.Old.ID] = job.Old.Type, string(job.Old.Placement.Host)
		if t.serving[job.Old.ID] = job.Old.State == fleet.Running; t.serving[job.Old.ID] {
			t.Capacity[0].InService = 1
			t.begin(t.laneOf(job.Old.ID), 0, Serving, string(job.Old.ID))
		}
	} else if refresh, ok := record.(*asg.Operation); ok && refresh.Refresh.Planned {
		r := refresh.Refresh
		instanceType, t.Floor, t.Capacity[0].InService = r.Target.Type, r.Request.Floor(r.Overrides.Owner.Desired), r.Overrides.Owner.Desired
	}
	if macs, ok := record.(*standalone.Operation); ok {
		r := macs.Standalone
		instanceType, t.Floor, t.Capacity[0].InService = cmp.Or(r.Request.Type, "mac2.metal"), r.Floor(), len(r.Macs)
	}
	t.usual = fleet.UsualDurations(instanceType)
	for _, entry := range op.Log {
		t.follow(entry, min(max(0, entry.At.Sub(start)), t.Length))
	}
	for lane := range t.emptying {
		t.scrub(lane, t.Length)
	}
	if op.Logged > len(op.Log) && op.Status == operation.StatusSucceeded {
		// Where the log begins is unknown, but it ends at full size.
		missing := t.Capacity[0].InService - t.Capacity[len(t.Capacity)-1].InService
		for n := range t.Capacity {
			t.Capacity[n].InService += missing
		}
	}
	return t.finish()
}

type tracing struct {
	*drawing
	usual   fleet.Durations
	hostOf  map[fleet.InstanceID]string
	serving map[fleet.InstanceID]bool
	// emptying holds when each lane's instance is taken to be gone.
	emptying map[string]time.Duration
}

func (t *tracing) laneOf(id fleet.InstanceID) string { return cmp.Or(t.hostOf[id], string(id)) }

func (t *tracing) follow(entry operation.Entry, at time.Duration) {
	id := cmp.Or(entry.Leaving, entry.Instance)
	activity, shows := ofPhase[entry.Phase]
	if entry.Readiness != "" {
		byReadiness := map[fleet.Readiness]Activity{fleet.Ready: Idle, fleet.Scrubbing: Scrubbing, fleet.Settling: Scrubbing, fleet.Occupied: Serving}
		t.begin(string(entry.Host), at, cmp.Or(byReadiness[entry.Readiness], Down), "")
	}
	if id == "" || !shows {
		return
	}
	if entry.Host != "" && id == entry.Instance {
		t.hostOf[id] = string(entry.Host)
	}
	if entry.InService && entry.Phase == operation.PhaseHealth {
		activity = Serving
	}
	lane := t.laneOf(id)
	if _, known := t.serving[id]; !known && activity != Booting && activity != Serving && activity != Down {
		t.serving[id] = true
		if _, drawn := t.position[lane]; !drawn {
			t.begin(lane, 0, Serving, string(id))
		}
	}
	if serving := activity == Serving; serving != t.serving[id] {
		t.level(at, max(0, t.Capacity[len(t.Capacity)-1].InService+map[bool]int{true: 1, false: -1}[serving]))
	}
	t.serving[id] = activity == Serving
	t.scrub(lane, at)
	t.begin(lane, at, activity, string(id))
	switch entry.Phase {
	case operation.PhaseStop:
		t.emptying[lane] = at + t.usual.Stop
	case operation.PhaseTerminate:
		t.emptying[lane] = at + t.usual.Terminate
	default:
	}
}

// scrub fills in what a lane did between its last instance and a moment.
func (t *tracing) scrub(lane string, until time.Duration) {
	if gone, ok := t.emptying[lane]; ok && gone < until {
		activity := Scrubbing
		if t.usual.Scrub == 0 {
			activity = absent
		}
		t.begin(lane, gone, activity, "")
	}
	delete(t.emptying, lane)
}
