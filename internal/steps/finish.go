package steps

import (
	"context"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/store"
)

// finish gives back what the operation borrowed, and ends it.
func (s *Steps) finish(ctx context.Context, op *fleet.Operation) (fleet.Decision, error) {
	if decision, err := s.giveBack(ctx, op); err != nil || decision.Waits() {
		return decision, err
	}
	if err := s.untag(ctx, op); err != nil {
		return fleet.Decision{}, err
	}
	if job := op.Job(); job != nil {
		if err := s.learnFrom(ctx, job); err != nil {
			return fleet.Decision{}, err
		}
	}
	verdict := op.Verdict()
	if verdict != nil && verdict.Code == fleet.Denied && s.deployed() {
		verdict = verdict.Then("The stack may use only what macwarden.yaml names under allow (roles, keys, imageOwners, documents and so on).")
	}
	op.End(verdict, s.Clock.Now())
	return fleet.Decision{}, nil
}

func (s *Steps) untag(ctx context.Context, op *fleet.Operation) error {
	resources := slices.Clone(op.Tagged)
	if job := op.Job(); job != nil {
		if successor := string(job.Successor()); successor != "" && !slices.Contains(resources, successor) {
			resources = append(resources, successor)
		}
		// On an instance that we terminated, the tag tells any stack not to bring it back.
		resources = slices.DeleteFunc(resources, func(id string) bool { return job.Terminated && id == string(job.Old.ID) })
	}
	for _, resource := range resources {
		outcome, err := s.Cloud.Perform(ctx, fleet.RemoveTags{Resource: resource, Tags: fleet.Tags{fleet.TagOperation: string(op.ID)}})
		if err != nil {
			return err
		}
		if outcome.Refusal != nil && outcome.Refusal.Kind != fleet.Missing {
			op.Warn(s.Clock.Now(), "The tag %s is still on %s: %s.", fleet.TagOperation, resource, outcome.Refusal)
		}
	}
	return nil
}

// learnFrom keeps what later operations should know of a job that is done.
func (s *Steps) learnFrom(ctx context.Context, job *fleet.Job) error {
	if err := s.noteBoot(ctx, job.FailedImage, job.FailedOn, false); err != nil {
		return err
	}
	if job.Healthy {
		if err := s.noteBoot(ctx, job.Image(), job.Host, true); err != nil {
			return err
		}
	}
	if !s.deployed() || job.Successor() == "" {
		return nil
	}
	// The limit on unasked relaunches is for a Mac, whatever its instance id.
	old, err := s.Store.Wards.Get(ctx, string(job.Old.ID))
	if err != nil || len(old.Value.Recoveries) == 0 {
		return err
	}
	_, err = s.Store.Wards.Update(ctx, string(job.Successor()), func(row *store.Row[fleet.Ward]) bool {
		row.Value.Recoveries = old.Value.Recoveries
		return true
	})
	return err
}

func (s *Steps) noteBoot(ctx context.Context, image fleet.ImageID, host fleet.HostID, passed bool) error {
	if host == "" {
		return nil
	}
	_, err := s.Store.Boots.Update(ctx, string(image), func(row *store.Row[fleet.Boots]) bool {
		// A few hosts show that the image boots. A whole fleet would fight over this row.
		if passed && len(row.Value.Passed) >= 3 && !slices.Contains(row.Value.Failed, host) {
			return false
		}
		row.Value.Note(host, passed)
		row.Expires = s.Clock.Now().Add(90 * 24 * time.Hour)
		return true
	})
	return err
}

// close stores an operation's end.
func (s *Steps) close(ctx context.Context, op *fleet.Operation) error {
	if err := s.save(ctx, op); err != nil {
		return err
	}
	return s.letGo(ctx, op)
}

// letGo announces an operation's end and frees all that it held. The lock goes
// last: for as long as it is there, someone will come and do this again.
func (s *Steps) letGo(ctx context.Context, op *fleet.Operation) error {
	lock, err := s.Store.Locks.Get(ctx, op.LockKey())
	if err != nil || lock.Value.Operation != op.ID {
		return err
	}
	if err := s.announce(ctx, op); err != nil {
		return err
	}
	if err := s.releaseClaims(ctx, op.ID, nil); err != nil {
		return err
	}
	if err := s.Store.Waiters.Remove(ctx, string(op.ID)); err != nil {
		return err
	}
	if err := s.Store.Cancellations.Remove(ctx, string(op.ID)); err != nil {
		return err
	}
	return s.Store.Locks.Delete(ctx, lock)
}
