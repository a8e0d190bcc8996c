package asg

import (
	"math"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// Forecast is for a refresh that has yet to begin.
func (r *Refresh) Forecast(timing fleet.Timing, seen fleet.Measurements, now time.Time) fleet.Forecast {
	var rounds int
	f := fleet.NewForecast(r.Target.Type, seen, func(d fleet.Durations) time.Duration {
		var end time.Time
		end, rounds = r.expectedEnd(timing, d, now)
		return end.Sub(now)
	})
	if r.Preview.Undrained < r.Total {
		f.Drains = rounds
	}
	if r.Preview.Deregisters {
		f.Deregistrations = rounds
	}
	return f
}

// A Preview is what the checks found that only the question before a refresh needs.
type Preview struct {
	// Undrained counts the outdated members that have no drain document.
	Undrained   int
	Deregisters bool
}

// NotePreview fills in the preview of a refresh that has just been planned.
func (r *Refresh) NotePreview(survey Survey) {
	r.Preview.Deregisters = len(survey.Group.TargetGroups) > 0
	for id := range r.Todo {
		if fleet.DocumentsOf(survey.Group.Tags, survey.Instances[id].Tags).Drain == "" {
			r.Preview.Undrained++
		}
	}
}

func (r *Refresh) expectedEnd(timing fleet.Timing, usual fleet.Durations, now time.Time) (end time.Time, rounds int) {
	work := rollout.Work{Size: r.Overrides.Owner.Desired, Left: len(r.Todo), Spare: math.MaxInt, Swap: r.Strategy == fleet.Swap}
	if r.Aim().OnHost() {
		work.Spare = r.Supply.Spare
	}
	return r.ExpectedEnd(r.Request.Policy, work, timing, usual, now)
}
