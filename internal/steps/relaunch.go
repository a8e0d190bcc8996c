package steps

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/store"
)

// relaunch is the work of the relaunch state machine.
func (s *Steps) relaunch(ctx context.Context, op *fleet.Operation) (fleet.Decision, error) {
	switch op.Phase {
	case fleet.PhaseCheck:
		return fleet.Decision{}, s.checkRelaunch(ctx, op)
	case fleet.PhaseSaveSpec:
		return s.saveSpec(ctx, op)
	default:
	}
	job := op.Job()
	if group := job.Old.Placement.ResourceGroup; group != "" && job.MovesHosts() && (op.WindDown == nil || job.Changed) {
		if decision, err := s.borrow(ctx, op, group); err != nil || decision.Waits() {
			return decision, err
		}
	}
	decisions, err := s.drive(ctx, op, []*fleet.Job{job}, func(job *fleet.Job) bool { return job.Phase() == op.Phase })
	if err != nil {
		return fleet.Decision{}, err
	}
	if job.Phase() == fleet.PhaseHealth && op.Phase != fleet.PhaseHealth && job.Want.OnHost && len(job.WaysBack) == 0 {
		// With no way back to it, the host that was left can serve another operation.
		if err := s.releaseClaims(ctx, op.ID, []fleet.HostID{job.Host}); err != nil {
			return fleet.Decision{}, err
		}
	}
	op.Phase = job.Phase()
	return decisions[0], nil
}

func (s *Steps) checkRelaunch(ctx context.Context, op *fleet.Operation) error {
	// A recovery counts even if it is refused; it would otherwise be tried for ever.
	if err := s.disarm(ctx, op); err != nil {
		return err
	}
	if op.WindDown != nil {
		op.Phase = fleet.PhaseFinish
		return nil
	}
	job, err := s.Plan(ctx, op, true)
	if err != nil {
		return err
	}
	if err := asConfirmed(op, job.Strategy, job.Because); err != nil {
		return err
	}
	for _, host := range job.Search.Reserved {
		refusal, err := s.claim(ctx, op.ID, host)
		if err != nil {
			return err
		}
		if refusal != nil {
			return fmt.Errorf("%s; planning again", refusal.Message)
		}
	}
	op.Relaunch.Job, op.Relaunch.Saved, op.Phase = job, nil, fleet.PhaseSaveSpec
	if job.Strategy != "" {
		s.say(op, "Strategy: %s, because %s.", job.Strategy, job.Because)
	}
	return nil
}

// saveSpec makes the record findable, and warns others off, before the first change.
func (s *Steps) saveSpec(ctx context.Context, op *fleet.Operation) (fleet.Decision, error) {
	job := op.Job()
	alive := !job.Terminated || job.Successor() != ""
	if op.TaggedAt.IsZero() {
		if err := s.takeCharge(ctx, op, alive); err != nil {
			return fleet.Decision{}, err
		}
		op.TaggedAt = s.Clock.Now()
		if !job.Changed {
			// An operation that began elsewhere at the same moment has written its tag
			// too. The later write wins, and the other operation gives way.
			return s.pause(min(readLag, op.Timing.Poll.D())), nil
		}
	}
	if !job.Changed {
		instance, err := s.Target(ctx, job.Current)
		if err != nil {
			return fleet.Decision{}, err
		}
		if holder := instance.Tags.Operation(); holder != "" && holder != op.ID {
			return fleet.Decision{}, fleet.CheckTarget(op, instance, s.deployed())
		}
	}
	job.RestartWaits(s.Clock.Now())
	op.Phase = job.Phase()
	return fleet.Decision{}, nil
}

func (s *Steps) takeCharge(ctx context.Context, op *fleet.Operation, alive bool) error {
	job := op.Job()
	if err := s.Store.Latest.Set(ctx, op.LockKey(), op.ID, time.Time{}); err != nil {
		return err
	}
	if err := s.disarm(ctx, op); err != nil {
		return err
	}
	op.Tagged = nil
	if alive {
		op.Tagged = slices.Compact([]string{string(job.Old.ID), string(job.Current)})
	}
	if len(job.Search.Reserved) > 0 {
		hosts, err := s.ViewHosts(ctx, op.Timing.Settle.D())
		if err != nil {
			return err
		}
		for _, id := range job.Search.Reserved {
			// A resumed operation has to claim them again; it can do without one that is taken.
			if _, err := s.claim(ctx, op.ID, id); err != nil {
				return err
			}
			// A stack cannot see a laptop's claims, and would release the host once it is empty.
			if host, _ := hosts.Find(id); host.MarkedForRelease() && !s.deployed() {
				op.Tagged = append(op.Tagged, string(id))
			}
		}
	}
	if err := s.save(ctx, op); err != nil {
		return err
	}
	for _, resource := range op.Tagged {
		outcome, err := s.Cloud.Perform(ctx, fleet.SetTags{Resource: resource, Tags: fleet.Tags{fleet.TagOperation: string(op.ID)}})
		if err != nil {
			return err
		}
		if outcome.Refusal != nil && !job.Changed {
			return outcome.Refusal.Failure(fleet.Failed, resource+" could not be tagged")
		}
	}
	return nil
}

// disarm keeps our own stop or termination from setting off a recovery.
func (s *Steps) disarm(ctx context.Context, op *fleet.Operation) error {
	guarded := op.Trigger != "" || op.Job() != nil && op.Job().Old.Tags.Guarded()
	if !s.deployed() || !guarded {
		return nil
	}
	_, err := s.Store.Wards.Update(ctx, op.Target, func(row *store.Row[fleet.Ward]) bool {
		row.Value.Count(op, s.Clock.Now())
		return true
	})
	return err
}

// asConfirmed refuses a strategy other than the one that a person agreed to.
func asConfirmed(op *fleet.Operation, strategy fleet.Strategy, because string) error {
	if op.Confirmed == "" || strategy == op.Confirmed || strategy == "" || op.Kind == fleet.KindRefresh && op.Confirmed != fleet.Swap {
		return nil
	}
	return fleet.Errorf(fleet.Busy, "%s has changed since a %s was confirmed: it now takes a %s, because %s. Run the command again.", op.Target, op.Confirmed, strategy, because)
}
