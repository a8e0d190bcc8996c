package job

import (
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
)

// A StatusWatch stands in for a job's usual reads while AWS swaps or boots its instance.
// That ends with a change of the status checks, which one call shows for a whole fleet.
type StatusWatch struct {
	Last fleet.Health `json:"last,omitempty"`
	// From is set while it is too early to read even the status checks.
	From time.Time `json:"from,omitzero"`
	// Until is when all is read again, for what the status checks do not show.
	Until time.Time `json:"until"`
}

// watchStatus waits for the status checks to change, or for a deadline.
func (r *reconciler) watchStatus(deadline time.Time) action.Decision {
	health := r.seen.Health[r.Current]
	if r.windDown != nil || r.Marks.Has(markCheckHost) || health == fleet.Modifying {
		return r.poll()
	}
	r.Watch = &StatusWatch{Last: health, Until: fleet.Earlier(deadline, r.timing.NextFullRead(r.now))}
	if instance, _ := r.current(); r.Quickest > 0 && !r.bootBegan(instance).IsZero() {
		tooEarly := r.Quickest.D() * 9 / 10
		if !r.Doubt.Cleared {
			// The instance has to be seen down on the way, or its next "ok" would be doubted (S8).
			tooEarly = r.Quickest.D() / 2
		}
		r.Watch.From = r.bootBegan(instance).Add(tooEarly)
	}
	return r.keepWatching()
}

func (r *reconciler) keepWatching() action.Decision {
	return action.Decision{Wake: fleet.Later(r.poll().Wake, fleet.Earlier(r.Watch.From, r.Watch.Until))}
}

// checkWatch decides for a job that has read only what its watch needs.
func (r *reconciler) checkWatch() action.Decision {
	if r.windDown == nil && (!r.Watch.From.IsZero() || r.seen.Health[r.Current] == r.Watch.Last) {
		return r.keepWatching()
	}
	r.Watch = nil
	return action.Decision{}
}

// ExpireWatch comes before each Query, so that Query and Advance agree on what is read.
func (j *Job) ExpireWatch(now time.Time) {
	switch {
	case j.Watch == nil:
	case !now.Before(j.Watch.Until):
		j.Watch = nil
	case !now.Before(j.Watch.From):
		j.Watch.From = time.Time{}
	}
}

func (w *StatusWatch) query(instance fleet.InstanceID) fleet.Query {
	if !w.From.IsZero() {
		return fleet.Query{}
	}
	return fleet.Query{Health: []fleet.InstanceID{instance}}
}
