package replay

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet/capacity/sizing"
)

const day = 24 * time.Hour

// FromQueue makes builds that would have given a queue's past. They keep its work and its
// arrivals, but not how long each build took. Without waiting, all are taken to have run.
func FromQueue(waiting, running []sizing.Sample) (Demand, error) {
	if len(running) == 0 {
		return Demand{}, errors.New("CloudWatch has no values for it")
	}
	// A last look at an empty queue ends whatever is left.
	d := Demand{From: running[0].At, Until: running[len(running)-1].At.Add(time.Minute)}
	var starts []time.Time
	ended, waited, ran := 0, 0, 0
	for _, sample := range append(slices.Clone(running), sizing.Sample{At: d.Until}) {
		waits := waited
		for len(waiting) > 0 && !waiting[0].At.After(sample.At) {
			waits, waiting = waiting[0].Jobs, waiting[1:]
		}
		begun := max(0, sample.Jobs-ran, min(waited-waits, sample.Jobs))
		if len(starts)+begun+waits > mostJobs {
			return Demand{}, fmt.Errorf("it stands for more than %d builds", mostJobs)
		}
		// Those that left the queue without running were cancelled.
		for len(d.Jobs) < len(starts)+begun+waits {
			d.Jobs = append(d.Jobs, Job{Queued: sample.At})
		}
		d.Jobs = d.Jobs[:len(starts)+begun+waits]
		for starts = append(starts, slices.Repeat([]time.Time{sample.At}, begun)...); len(starts)-ended > sample.Jobs; ended++ {
			d.Jobs[ended].Takes = sample.At.Sub(starts[ended])
		}
		waited, ran = waits, sample.Jobs
	}
	if d.Jobs = d.Jobs[:ended]; ended == 0 {
		return Demand{}, errors.New("it shows no builds")
	}
	return d, nil
}
