package sizing

import (
	"time"
)

const (
	day = 24 * time.Hour
	// stepsKept are those of a week, and a day to spare.
	stepsKept = int(8 * day / step)
	// linger is how long hosts are kept after a peak, and ahead how long before one that is usual.
	linger, ahead = 15 * time.Minute, 3 * time.Hour
)

// Peaks are the most builds that a queue has had in each quarter of an hour.
type Peaks struct {
	// Last is the beginning of the last quarter in Jobs.
	Last time.Time `json:"last,omitzero"`
	Jobs []int     `json:"jobs,omitempty"`
}

// Note takes in the present length of the queue.
func (p *Peaks) Note(jobs int, now time.Time) {
	if begin := now.UTC().Truncate(step); begin.After(p.Last) {
		passed := min(int(begin.Sub(p.Last)/step), stepsKept)
		if p.Last.IsZero() {
			passed = 1
		}
		p.Jobs, p.Last = append(p.Jobs, make([]int, passed)...), begin
		p.Jobs = p.Jobs[max(0, len(p.Jobs)-stepsKept):]
	}
	p.Jobs[len(p.Jobs)-1] = max(p.Jobs[len(p.Jobs)-1], jobs)
}

// Age is how far back they go.
func (p Peaks) Age() time.Duration { return time.Duration(len(p.Jobs)) * step }

// between is the peak from one moment to another, and 0 where nothing is known.
func (p Peaks) between(from, until time.Time) (jobs int) {
	index := func(moment time.Time) int { return len(p.Jobs) - 1 - int(p.Last.Sub(moment.Truncate(step))/step) }
	for n := max(0, index(from)); n <= min(len(p.Jobs)-1, index(until)); n++ {
		jobs = max(jobs, p.Jobs[n])
	}
	return jobs
}

// toKeepFor is the queue that hosts are kept for, though none is ever bought on it: that of the
// last minutes, and that of the coming hours on earlier days, if it has come on more than one.
func (p Peaks) toKeepFor(now time.Time) int {
	ago := func(days int) int {
		then := now.Add(-time.Duration(days) * day)
		return p.between(then, then.Add(ahead))
	}
	usual := min(ago(1), ago(2))
	if p.Age() > 7*day {
		usual = min(ago(7), max(ago(1), ago(6)))
	}
	return max(usual, p.between(now.Add(-linger), now))
}
