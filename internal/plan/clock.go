package plan

import (
	"context"
	"time"

	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/fleet"
)

// A skippingClock spares a rehearsal the polls that could show nothing new. A poll that falls in a
// quiet time of the simulated account becomes the last one before its next change, so the rehearsal
// ends when it would have. That holds while only the account makes the operation act, and none of its own timers.
type skippingClock struct {
	clock.Clock
	poll  time.Duration
	quiet func() (since, until time.Time)
	// paused is set while the operation waits at a gate.
	paused bool
}

// Sleep implements clock.Clock.
func (c *skippingClock) Sleep(ctx context.Context, d time.Duration) error {
	// A poll is asked for before the task's last calls, and so is a little shorter by the time that it begins.
	// A longer sleep is until a swap or a boot can have ended.
	isPoll := d > c.poll*9/10
	// What follows a change, such as a host's settling time, is timed from when a poll first showed it.
	if since, until := c.quiet(); isPoll && !c.paused && c.Now().Sub(since) > 2*c.poll+fleet.UsualLag {
		d += max(0, until.Sub(c.Now().Add(d))).Truncate(c.poll)
	}
	return c.Clock.Sleep(ctx, d)
}

// maySkipPolls reports whether the operation has no timers that a skippingClock would overrun.
// One that fails has: its timeouts.
func (r request) maySkipPolls() bool {
	policy := policyOf(r.Draft)
	return policy != nil && !r.Deployed && !r.everyPoll && r.Copy.Unbootable == "" &&
		policy.Warmup == 0 && policy.InitRate == 0 && r.Draft.Head().Timing.Settle == fleet.LocalTiming.Settle
}
