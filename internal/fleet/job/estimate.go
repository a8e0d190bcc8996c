package job

import (
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// ExpectedEnd is when the job should be over if AWS takes these times.
func (j *Job) ExpectedEnd(timing fleet.Timing, usual fleet.Durations, now time.Time) time.Time {
	at := j.Since
	for i, phase := range j.Route {
		switch phase {
		case operation.PhaseTerminate:
			if j.Final || slices.Contains(j.Route, operation.PhaseLaunch) {
				at = at.Add(usual.Terminate)
			}
		case operation.PhaseStop:
			at = at.Add(usual.Stop)
		case operation.PhaseFindHost:
			if !j.Search.SpareReady && !slices.Contains(j.Route, operation.PhaseAllocate) && j.Search.LastRefusal == "" && usual.Scrub > 0 {
				at = at.Add(usual.Scrub + timing.Settle.D())
			}
		case operation.PhaseSwap:
			at = at.Add(usual.Swap - usual.Boot)
		case operation.PhaseHealth:
			at = at.Add(usual.Boot)
		}
		if i == 0 {
			at = fleet.Later(at, now)
		}
	}
	return at
}

// Forecast is for a job that has yet to begin.
func (j *Job) Forecast(timing fleet.Timing, seen fleet.Measurements, now time.Time) fleet.Forecast {
	f := fleet.NewForecast(j.Want.Type, seen, func(d fleet.Durations) time.Duration { return j.ExpectedEnd(timing, d, now).Sub(now) })
	if slices.Contains(j.Route, operation.PhaseDrain) && j.Old.State.Up() {
		f.Drains = 1
	}
	return f
}
