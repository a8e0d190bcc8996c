package asg

import (
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// launch raises the desired size by as many as there are ready hosts for, and
// returns how many launches are under way.
func (r *reconciler) launch(l *layout) int {
	overrides := &r.Overrides
	wanted, free, coming := 0, 0, 0
	var ready []fleet.HostID
	for _, z := range l.zones.InOrder() {
		wanted, free = wanted+min(z.Missing(), z.Free), free+z.Free
		if z.Missing() > 0 {
			coming += z.Coming
			ready = append(z.Ready[:min(len(z.Ready), z.Missing()):min(len(z.Ready), z.Missing())], ready...)
		}
	}
	ceiling := max(l.ceiling, l.desired)
	allChanged := len(l.swaps)+len(l.replacements)+l.leaving == 0 && len(r.Todo) == 0
	switch ending := allChanged && !r.Overrides.Surging || r.op.Halt() != nil; {
	case ending && l.counted < l.desired && r.op.Halt() != nil:
		// A group that is wound down is first brought back to its size, in whatever zone.
		wanted = min(free, l.desired-l.counted)
	case ending && l.counted < l.desired:
		wanted = min(wanted, l.desired-l.counted)
	case (ending || allChanged && l.counted >= l.desired) && r.unbalanced(l):
		// Then it is evened out, for which the group itself would go one above any ceiling.
		ceiling = max(ceiling, l.desired+1)
	case ending:
		wanted = 0
	}
	if r.launchesExtra() && r.op.Halt() == nil {
		// Extra members cover for those that change.
		room := l.counted + wanted - l.floor - len(r.Tasks) + r.arriving() - len(r.skippedAndDrained())
		cover := len(l.swaps) - room
		if wanted+coming == 0 && room <= 0 && len(r.Tasks) == 0 {
			cover = max(cover, len(l.replacements))
		}
		wanted = min(free, wanted+max(0, cover))
	}
	wanted = max(0, min(wanted, ceiling-l.counted, l.roomToLoad))
	if r.AimFails() {
		wanted = 0
	}
	if r.aimLaunches(l, wanted) {
		return 0
	}
	if r.LaunchingCanary {
		wanted = min(wanted, l.canaries)
	}
	for _, z := range l.zones {
		ready = append(ready, z.Ready...)
	}
	r.claim(ready, wanted)

	switch size := overrides.Set; {
	case wanted > 0 && l.counted+wanted > size.Desired:
		size.Desired = l.counted + wanted
		size.Max = max(size.Max, size.Desired)
		overrides.Surging, r.Progressed = overrides.Surging || size.Desired > l.desired, r.now
		r.op.Say(r.now, "Raising the desired size to %d, for %s.", size.Desired, fleet.Count(wanted, "new instance"))
		r.do(overrides.Resize(r.Request.Group, size, r.now, r.refused))
		r.Marks.Set("prompt", r.now)
	case wanted > 0 && r.now.Sub(r.Marks["prompt"]) >= launchPatience:
		r.try(action.ResizeGroup{Group: r.Request.Group})
		r.Marks.Set("prompt", r.now)
	case wanted == 0 && size.Desired > max(l.counted, l.desired) && r.now.Sub(overrides.Written) > 2*launchPatience:
		// The host that a raise counted on has gone.
		size.Desired = max(l.counted, l.desired)
		r.do(overrides.Resize(r.Request.Group, size, r.now, r.refused))
	}
	if wanted > 0 {
		r.batch.Next = action.Decision{Wake: r.now.Add(min(r.op.Timing.Poll.D(), 15*time.Second))}
	}
	return wanted
}

// unbalanced reports whether the refresh has left a zone short of its share. The
// group would move members there itself, with no regard for drains or the floor (G8).
func (r *reconciler) unbalanced(l *layout) bool {
	return len(l.zones) > 1 && l.zones.Missing() > 0 && r.Tally.MovedMembers() && !r.AimFails()
}

func (r *reconciler) arriving() (n int) {
	for _, task := range r.Tasks {
		if task.Purpose == Arriving || task.Termination != nil {
			n++
		}
	}
	return n
}

// claim keeps other operations from counting on the hosts that the launches need.
func (r *reconciler) claim(ready []fleet.HostID, launches int) {
	for _, id := range ready {
		if len(r.batch.Claims) < launches && !slices.Contains(r.batch.Claims, id) {
			r.batch.Claims = append(r.batch.Claims, id)
		}
	}
}

// replaceFailedHosts uses consent that is left over when a host has failed, and reports whether it will.
func (r *reconciler) replaceFailedHosts(l *layout) bool {
	supply := &r.Supply
	lost := len(r.FailedHosts)
	short := l.stranded || l.counted < l.desired || l.serving <= l.floor && len(l.swaps)+len(l.replacements) > 0 && len(r.Tasks) == 0
	if !short || l.zones.Free()+l.zones.Coming() > 0 || supply.Restocked >= lost || len(supply.Bought) >= r.Request.MaxNewHosts || r.op.Halt() != nil || r.Cause != nil {
		return false
	}
	supply.Restocked, supply.Wanted, supply.Lasting = supply.Restocked+1, len(supply.Bought)+1, supply.Lasting+1
	supply.Later = min(supply.Later, r.Request.MaxNewHosts-supply.Wanted)
	r.Overrides.MovesMembers, r.op.Phase = true, operation.PhaseAllocate
	return true
}
