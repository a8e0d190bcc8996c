package sizing

import (
	"math"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

const (
	// QueueWindow is how much of a queue's past a decision needs.
	QueueWindow = 15 * time.Minute
	// queueFresh is how old the last value may be. It allows for a queue that is published every five minutes.
	queueFresh = 10 * time.Minute
	// lasting is how long builds must wait before a host is bought for them, for 24 hours.
	lasting = 3 * time.Minute
)

// A Sample is the number of builds that waited or ran in one minute.
type Sample struct {
	At   time.Time
	Jobs int
}

// mostJobs bounds what a metric can claim.
const mostJobs = 1_000_000

// Sum adds up some metrics, each oldest first. A value stands until the next, or until it is stale.
// complete is false if one of them has no value that still stands now.
func Sum(metrics [][]fleet.Point, now time.Time) (samples []Sample, complete bool) {
	var moments []time.Time
	complete = true
	for _, points := range metrics {
		for _, point := range points {
			moments = append(moments, point.At)
		}
		complete = complete && len(points) > 0 && now.Sub(points[len(points)-1].At) <= queueFresh
	}
	slices.SortFunc(moments, time.Time.Compare)
	passed := make([]int, len(metrics))
	for _, at := range slices.CompactFunc(moments, time.Time.Equal) {
		sum := 0.0
		for n, points := range metrics {
			for passed[n] < len(points) && !points[passed[n]].At.After(at) {
				passed[n]++
			}
			if last := passed[n] - 1; last >= 0 && at.Sub(points[last].At) <= queueFresh && points[last].Value > 0 {
				sum += points[last].Value
			}
		}
		samples = append(samples, Sample{at, int(math.Ceil(min(sum, mostJobs)))})
	}
	return samples, complete
}

// A Queue is what the latest samples say.
type Queue struct {
	// Known is false if there is no sample, or the last is stale.
	Known bool
	// Now is the last sample, and Lasting the least of those of the last few minutes.
	Now, Lasting int
}

// ReadQueue takes the samples of the QueueWindow, oldest first.
func ReadQueue(samples []Sample, now time.Time) Queue {
	if len(samples) == 0 || now.Sub(samples[len(samples)-1].At) > queueFresh {
		return Queue{}
	}
	last := samples[len(samples)-1]
	q := Queue{Known: true, Now: last.Jobs, Lasting: last.Jobs}
	for _, sample := range slices.Backward(samples) {
		if q.Lasting = min(q.Lasting, sample.Jobs); last.At.Sub(sample.At) >= lasting {
			return q
		}
	}
	q.Lasting = 0
	return q
}

// hoursKept is a week, and a day to spare.
const hoursKept = 8 * 24

// Peaks are the most builds that a queue has had in each of the last hours.
type Peaks struct {
	// Last is the beginning of the last hour in Jobs.
	Last time.Time `json:"last,omitzero"`
	Jobs []int     `json:"jobs,omitempty"`
}

// Note takes in the present length of the queue.
func (p *Peaks) Note(jobs int, now time.Time) {
	hour := now.UTC().Truncate(time.Hour)
	if hour.After(p.Last) {
		passed := min(int(hour.Sub(p.Last)/time.Hour), hoursKept)
		if p.Last.IsZero() {
			passed = 1
		}
		p.Jobs, p.Last = append(p.Jobs, make([]int, passed)...), hour
		p.Jobs = p.Jobs[max(0, len(p.Jobs)-hoursKept):]
	}
	p.Jobs[len(p.Jobs)-1] = max(p.Jobs[len(p.Jobs)-1], jobs)
}

// at is the peak of the hour that holds a moment.
func (p Peaks) at(moment time.Time) (jobs int, known bool) {
	n := len(p.Jobs) - 1 - int(p.Last.Sub(moment.Truncate(time.Hour))/time.Hour)
	if n < 0 || n >= len(p.Jobs) {
		return 0, false
	}
	return p.Jobs[n], true
}

// expected is the queue to keep hosts for at a coming moment. No host is ever bought on it.
func (p Peaks) expected(moment time.Time) int {
	lastWeek, known := p.at(moment.Add(-7 * 24 * time.Hour))
	if !known {
		lastWeek, _ = p.at(moment.Add(-24 * time.Hour))
	}
	return lastWeek
}

// recent is the peak of the last hour or so.
func (p Peaks) recent(now time.Time) int {
	present, _ := p.at(now)
	before, _ := p.at(now.Add(-Linger))
	return max(present, before)
}

var Linger = 30 * time.Minute
var Ahead = 3 * time.Hour
