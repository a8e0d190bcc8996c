package asg

import (
	"cmp"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/job"
)

// A NextRead puts off reading a group while only its jobs, or a host, can give the refresh more to do.
// The group is always read before a member is begun, and before its size is changed.
type NextRead struct {
	At time.Time `json:"at"`
	// Hosts is set if one that comes free may be of use.
	Hosts *fleet.Waiter `json:"hosts,omitempty"`
	// Halted is whether the refresh had been stopped when the group was last read.
	Halted bool `json:"halted,omitempty"`
}

// putOffRead sets NextRead, unless the refresh waits for something that only the group shows, or for a timer of its own.
func (r *reconciler) putOffRead(l *layout) {
	waitsForGroup := len(l.blocked)+len(r.Away)+len(r.seen.Flagged) > 0 || r.Overrides.Set.Desired != l.counted || r.seen.Group.Tags.Has(fleet.TagResetting)
	if waitsForGroup || r.Request.InitRate > 0 {
		return
	}
	next := &NextRead{At: r.op.Timing.NextFullRead(r.now), Halted: r.op.Halt() != nil}
	for _, task := range r.Tasks {
		// A drain may end in a swap at any moment, and someone may have taken the group over by then.
		if task.Purpose != Arriving && !task.Job.Changed {
			next.At = fleet.Earlier(next.At, r.now.Add(r.op.Timing.Lag()))
		}
	}
	hosts := r.Hosts.Among(r.seen.Hosts, r.op.ID)
	for _, host := range hosts.That(fleet.Settling) {
		next.At = fleet.Earlier(next.At, host.ReadyAt)
	}
	if l.zones.Coming() > len(hosts.That(fleet.Settling)) {
		next.Hosts = fleet.Waiter{Operation: r.op.ID, Choice: r.Hosts}.Knowing(r.seen.Hosts)
	}
	r.NextRead = next
}

// ReadCanWait reports whether the group need not be read now, hosts aside, and says when to ask again.
func (o *Operation) ReadCanWait(now time.Time) (wake time.Time, canWait bool) {
	r := o.Refresh
	next := r.NextRead
	if next == nil || !now.Before(next.At) || next.Halted != (o.Halt() != nil) {
		return wake, false
	}
	for _, task := range r.Tasks {
		if task.Held || task.Job.Done() || task.untouched() {
			return wake, false
		}
	}
	if next.Hosts != nil || len(r.Request.Alarms) > 0 {
		return fleet.Earlier(next.At, now.Add(o.Timing.Poll.D())), true
	}
	return next.At, true
}

// Quickest are the shortest swap and the shortest boot that a refresh has seen.
type Quickest struct {
	Swap fleet.Duration `json:"swap,omitempty"`
	Boot fleet.Duration `json:"boot,omitempty"`
}

func (q *Quickest) note(ended *job.Job) {
	for _, took := range ended.Measured.Swaps {
		q.Swap = min(cmp.Or(q.Swap, took), took)
	}
	for _, took := range ended.Measured.Boots {
		q.Boot = min(cmp.Or(q.Boot, took), took)
	}
}
