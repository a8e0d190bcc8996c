package fleet

import (
	"cmp"
	"slices"
	"time"
)

// Durations are how long AWS takes over each thing, for one instance type.
type Durations struct {
	Terminate, Stop, Scrub, Boot, Swap time.Duration
}

// UsualDurations are the documented or reported times (H2, H4, I1, S7).
func UsualDurations(instanceType string) Durations {
	if !IsMac(instanceType) {
		return Durations{Terminate: time.Minute, Stop: time.Minute, Boot: 2 * time.Minute, Swap: 5 * time.Minute}
	}
	usual := Durations{Terminate: 10 * time.Minute, Stop: 15 * time.Minute, Scrub: 110 * time.Minute, Boot: 12 * time.Minute, Swap: 15 * time.Minute}
	if Family(instanceType) == "mac1" {
		usual.Scrub = 50 * time.Minute
	}
	return usual
}

// ExpectedEnd is when the operation should be over if AWS takes its usual
// time. It is zero when that cannot be told.
func (o *Operation) ExpectedEnd(now time.Time) time.Time {
	if job := o.Job(); job != nil && !job.Done() {
		return job.ExpectedEnd(o.Timing, now)
	}
	if r := o.Refresh; r != nil && r.Planned {
		return r.ExpectedEnd(o.Timing, now)
	}
	return time.Time{}
}

// ExpectedEnd is a rough figure for the live line: the rounds that are left, at
// the width that the floor and the spare hosts give.
func (r *Refresh) ExpectedEnd(timing Timing, now time.Time) time.Time {
	usual, desired := UsualDurations(r.Aim().Type), r.Books.Owner.Desired
	room, extra := desired-r.Request.Floor(desired), r.Request.Ceiling(desired)-desired
	if r.Aim().OnHost() {
		extra = min(extra, r.Supply.Spare)
	}
	rounds := func(members, width int, each time.Duration) time.Duration {
		return time.Duration((members+width-1)/max(width, 1)) * each
	}
	if r.Strategy == Swap {
		return later(now, r.Progressed.Add(rounds(len(r.Todo), cmp.Or(room, extra), usual.Swap)))
	}
	cycle := usual.Terminate + usual.Scrub + timing.Settle.D() + usual.Boot
	return later(now, r.Progressed.Add(max(usual.Boot, rounds(max(0, len(r.Todo)-extra), room+extra, cycle))))
}

// ExpectedEnd is when the job should be over if AWS takes its usual time.
func (j *Job) ExpectedEnd(timing Timing, now time.Time) time.Time {
	usual, at := UsualDurations(j.Want.Type), j.Since
	for i, phase := range j.Route {
		switch phase {
		case PhaseTerminate:
			if slices.Contains(j.Route, PhaseLaunch) {
				at = at.Add(usual.Terminate)
			}
		case PhaseStop:
			at = at.Add(usual.Stop)
		case PhaseFindHost:
			if !j.Search.SpareReady && !slices.Contains(j.Route, PhaseAllocate) && j.Search.LastRefusal == "" && usual.Scrub > 0 {
				at = at.Add(usual.Scrub + timing.Settle.D())
			}
		case PhaseSwap:
			at = at.Add(usual.Swap - usual.Boot)
		case PhaseHealth:
			at = at.Add(usual.Boot)
		default:
		}
		if i == 0 {
			at = later(at, now)
		}
	}
	return at
}
