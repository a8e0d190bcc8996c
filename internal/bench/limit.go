package bench

import (
	"slices"
	"time"
)

// Limit is the least time in which the workload can be done without going below
// the floor, by someone who learns of everything at once and whose calls take no
// time. It knows nothing of how macwarden schedules. Rounds is the longest chain
// of Macs of which each had to wait for the one before.
//
// A new type takes one boot, on new hosts. Otherwise each spare host takes a new
// instance at once, and whenever the floor allows, a Mac goes out: for a swap if
// that is legal, else to free its host. Going out later never brings anything
// sooner, since the nth scrub takes the same time whenever it begins.
func (w Workload) Limit() (limit time.Duration, rounds int) {
	timings := w.timings()
	boot := time.Duration(timings.Boot)
	if w.Change == NewType {
		return boot, 1
	}
	type room struct {
		from  time.Duration
		round int
	}
	// Each is a place above the floor, and when it comes free.
	rooms, onSpares := make([]room, w.Macs-w.floor()), min(w.Spares, w.Macs)
	for range onSpares {
		rooms, limit, rounds = append(rooms, room{boot, 1}), boot, 1
	}
	for n := range w.Macs - onSpares {
		away := time.Duration(timings.Swap)
		if w.Change == Outgrown {
			away = time.Duration(timings.Terminate+timings.Scrubs[n]+timings.Settle) + boot
		}
		slices.SortStableFunc(rooms, func(a, b room) int { return int(a.from - b.from) })
		rooms[0] = room{rooms[0].from + away, rooms[0].round + 1}
		limit, rounds = max(limit, rooms[0].from), max(rounds, rooms[0].round)
	}
	return limit, rounds
}

// Allowance is what macwarden may take: 3% over a time, and a minute for each round, or three when deployed.
func Allowance(over time.Duration, rounds int, deployed bool) time.Duration {
	each := time.Minute
	if deployed {
		each = 3 * time.Minute
	}
	return over*103/100 + time.Duration(rounds)*each
}
