package plan

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// Options are how a plan is to be made.
type Options struct {
	// DrainTakes is how long a drain document is taken to run.
	DrainTakes time.Duration
	// Progress, if set, is kept up to date meanwhile.
	Progress *Progress
}

// Progress is how far the rehearsals of a plan have come. It can be read while they run.
type Progress struct {
	begun, ended atomic.Int32
	// done and total count the instances of the first rehearsal, on which the others depend.
	done, total atomic.Int32
}

func (p *Progress) String() string {
	switch begun := p.begun.Load(); {
	case begun == 0:
		return "Reading the account…"
	case begun > 1:
		return fmt.Sprintf("Rehearsing the alternatives, other scrub times and a rollback: %d of %d rehearsals are done…", p.ended.Load(), begun)
	case p.total.Load() > 0:
		return fmt.Sprintf("Rehearsing on a simulated copy of the account: %d of %d are done…", p.done.Load(), p.total.Load())
	}
	return "Rehearsing on a simulated copy of the account…"
}

// A watcher is the client.Progress of a rehearsal. Nobody sees its log.
type watcher struct {
	*Progress
	// clock is nil unless the rehearsal skips polls.
	clock *skippingClock
}

func (w watcher) Show(op operation.Operation) {
	if op, isRollout := op.(rollout.Operation); isRollout && w.clock != nil {
		progress, _ := op.Rollout()
		w.clock.paused = !progress.PausedUntil.IsZero()
	}
	if r := op.Summary().Refresh; r != nil && w.begun.Load() == 1 {
		w.done.Store(int32(r.Total - r.Remaining))
		w.total.Store(int32(r.Total))
	}
}

func (watcher) Say(string) {}
func (watcher) Close()     {}
