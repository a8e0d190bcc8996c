package job

import (
	"cmp"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

// ratePatience is how long a call is tried with the InitRate. Others may be using the Region's limit for a while (I10).
const ratePatience = 4 * time.Minute

// initRate is that of the root which the job is about to make.
func (j *Job) initRate() fleet.InitRate {
	if j.Cause != nil {
		return 0
	}
	return j.InitRate
}

// dropsRate answers the refusal of a call that had the InitRate, and reports whether that is now to be tried
// without. AWS names no error for its limit, so any refusal that lasts may be for that.
func (r *reconciler) dropsRate(refusal *fleet.Refusal) bool {
	if r.initRate() == 0 || refusal.Kind == fleet.Forbidden {
		return false
	}
	if r.RateRefused = cmp.Or(r.RateRefused, r.now); refusal.Kind != fleet.Rejected && r.now.Sub(r.RateRefused) < ratePatience && r.elapsed() < ratePatience {
		return false
	}
	r.warn("%s, so %s is tried without an initialization rate.", refusal, r.Old.ID)
	r.InitRate, r.Since = 0, r.now
	return true
}
