package steps

import (
	"context"
	"errors"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/store"
)

// Observed is what has been seen of an instance type in this account and Region.
func (s *Steps) Observed(ctx context.Context, instanceType string) (fleet.Observed, error) {
	key, err := s.observedKey(ctx, instanceType)
	if err != nil {
		return fleet.Observed{}, err
	}
	row, err := s.Store.Observed.Get(ctx, key)
	return row.Value, err
}

// One state folder serves all of a person's accounts.
func (s *Steps) observedKey(ctx context.Context, instanceType string) (string, error) {
	account, err := s.account(ctx)
	return account + "/" + s.Cloud.Region + "/" + instanceType, err
}

// observations are by instance type.
type observations map[string]fleet.Observed

func (o observations) add(instanceType string, more fleet.Observed) {
	if fleet.IsMac(instanceType) && len(more.Scrubs)+len(more.Swaps)+len(more.Boots) > 0 {
		all := o[instanceType]
		all.Add(more)
		o[instanceType] = all
	}
}

// observe stores durations with one write for each type. When a fleet's jobs
// end together one writer wins, and the others have nothing to add to it.
func (s *Steps) observe(ctx context.Context, seen observations) error {
	for _, instanceType := range sortedKeys(seen) {
		key, err := s.observedKey(ctx, instanceType)
		if err != nil {
			return err
		}
		row, err := s.Store.Observed.Get(ctx, key)
		if err != nil {
			return err
		}
		row.Value.Add(seen[instanceType])
		row.Expires = s.Clock.Now().Add(365 * 24 * time.Hour)
		if err := s.Store.Observed.Put(ctx, &row); err != nil && !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
	return nil
}

func scrubsIn(changes []HostChange) observations {
	seen := observations{}
	for _, change := range changes {
		began, host := change.Previous.ScrubBegan, change.Host
		// One that seems to end at once was a stale read of its beginning (I3).
		if took := host.LeftPending.Sub(began); !began.IsZero() && took > 2*time.Minute && (host.Readiness == fleet.Settling || host.Readiness == fleet.Ready) {
			seen.add(host.Type, fleet.Observed{Scrubs: []fleet.Duration{fleet.Duration(took.Round(time.Second))}})
		}
	}
	return seen
}

func bootsIn(jobs []*fleet.Job) observations {
	seen := observations{}
	for _, job := range jobs {
		seen.add(job.Want.Type, job.Seen)
	}
	return seen
}
