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
	// lasting is how long a few builds must wait before a host is bought for them, for 24 hours.
	lasting = 5 * time.Minute
)

// A Sample is the number of builds that waited or ran in one minute.
type Sample struct {
	At   time.Time
	Jobs int
}

// mostJobs bounds what a metric can claim.
const mostJobs = 1_000_000

// Sum adds up some metrics, each oldest first. A value stands until the next, or until it is stale.
func Sum(metrics [][]fleet.Point) (samples []Sample) {
	var moments []time.Time
	for _, points := range metrics {
		for _, point := range points {
			moments = append(moments, point.At)
		}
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
	return samples
}

// A Queue is what the latest samples say.
type Queue struct {
	// Known is false if there is no sample, or the last is stale.
	Known bool
	// Now is the last sample, and Lasting the least of those of the last few minutes.
	Now, Lasting int
}

// QueueOf is the queue that some metrics add up to. It is known only if each has a value that still stands.
func QueueOf(metrics [][]fleet.Point, now time.Time) Queue {
	q := ReadQueue(Sum(metrics), now)
	for _, points := range metrics {
		q.Known = q.Known && len(points) > 0 && now.Sub(points[len(points)-1].At) <= queueFresh
	}
	return q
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
