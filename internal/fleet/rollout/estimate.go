package rollout

import (
	"cmp"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

// Work is what a driver knows of the rest of a rollout.
type Work struct {
	// Size is what the owner wants, Left how many instances have yet to be changed, and Spare how many more there are hosts for.
	Size, Left, Spare int
	// Swap is set if they are changed in place.
	Swap bool
}

// ExpectedEnd is a rough figure: the rounds that are left, at the width that the
// floor and the spare hosts give, and the pause at each gate. It also counts the
// rounds, each of which may begin with a drain.
func (p *Progress) ExpectedEnd(policy Policy, work Work, timing fleet.Timing, usual fleet.Durations, now time.Time) (end time.Time, rounds int) {
	warmup, room, extra := policy.Warmup.D(), work.Size-policy.Floor(work.Size), min(work.Spare, policy.Ceiling(work.Size)-work.Size)
	inRounds := func(instances, width int) int { return (instances + width - 1) / max(width, 1) }
	cycle := usual.Terminate + usual.Scrub + timing.Settle.D() + usual.Boot + warmup
	end, done, spare := p.Progressed, p.Total-work.Left, extra
	if p.IsHeld() {
		// Nobody knows when the answer will come, so this is the end if it came now.
		end = now
	}
	for i, gate := p.Gate, (Gate{}); !gate.Last; i++ {
		if gate = policy.Gate(i, p.Total); p.Reversed {
			gate = Gate{Quota: noQuota, Last: true}
		}
		instances := max(0, min(gate.Quota, p.Total)-done)
		done += instances
		switch {
		case instances == 0:
		case work.Swap:
			n := inRounds(instances, max(1, cmp.Or(room, extra)))
			end, rounds = end.Add(time.Duration(n)*(usual.Swap+warmup)), rounds+n
		default:
			n := inRounds(max(0, instances-spare), max(1, room+extra))
			end, rounds = end.Add(max(usual.Boot+warmup, time.Duration(n)*cycle)), rounds+max(n, 1)
			// The hosts that were left are spares again if their scrubs fit in the pause.
			if spare = max(0, spare-instances); gate.Pause >= usual.Terminate+usual.Scrub {
				spare = extra
			}
		}
		if end = end.Add(gate.Pause); i == p.Gate && !p.PausedUntil.IsZero() {
			end = fleet.Later(p.PausedUntil, now)
		}
	}
	return fleet.Later(now, end), rounds
}
