package steps

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
)

// relaunchSteps are the tasks of the relaunch state machine.
type relaunchSteps struct{ *Steps }

func (s relaunchSteps) advance(ctx context.Context, op *relaunch.Operation) (action.Decision, error) {
	switch op.Phase {
	case operation.PhaseCheck:
		return action.Decision{}, s.checkRelaunch(ctx, op)
	case operation.PhaseSaveSpec:
		return s.saveSpec(ctx, op)
	}
	j := op.Job()
	if op.Kind == operation.KindRetire && op.Phase == operation.PhaseTerminate {
		return s.retire(ctx, op)
	}
	if group := j.Old.Placement.ResourceGroup; group != "" && j.MovesHosts() && (op.WindDown == nil || j.Changed) {
		if decision, err := s.overrideResourceGroup(ctx, op, group, fleet.HostManagement{}); err != nil || decision.Waits() {
			return decision, err
		}
	}
	decisions, err := s.drive(ctx, op, []*job.Job{j}, func(job *job.Job) bool { return job.Phase() == op.Phase })
	if err != nil {
		return action.Decision{}, err
	}
	if j.Phase() == operation.PhaseHealth && op.Phase != operation.PhaseHealth && j.Want.OnHost && len(j.Rollbacks) == 0 {
		// With no way back to it, the host that was left can serve another operation.
		if err := s.Watcher.ReleaseClaims(ctx, op.ID, []fleet.HostID{j.Host}); err != nil {
			return action.Decision{}, err
		}
	}
	op.Phase = j.Phase()
	return decisions[0], nil
}

func (s relaunchSteps) checkRelaunch(ctx context.Context, op *relaunch.Operation) error {
	// A recovery counts even if it is refused; it would otherwise be tried for ever.
	if err := s.Listener.Takes(ctx, op); err != nil {
		return err
	}
	if op.WindDown != nil {
		op.Phase = operation.PhaseFinish
		return nil
	}
	job, err := s.Checks.Relaunch(ctx, op, true)
	if err != nil {
		return err
	}
	if err := op.AsConfirmed(job.Strategy, job.Because); err != nil {
		return err
	}
	for _, host := range job.Search.Reserved {
		refusal, err := s.Watcher.Claim(ctx, op.ID, host)
		if err != nil {
			return err
		}
		if refusal != nil {
			return fmt.Errorf("%s; planning again", refusal.Message)
		}
	}
	op.Relaunch.Job, op.Relaunch.Saved, op.Phase = job, nil, operation.PhaseSaveSpec
	if job.Done() {
		op.Phase = operation.PhaseFinish
	}
	if job.Strategy != "" {
		op.Say(s.Clock.Now(), "Strategy: %s, because %s.", job.Strategy, job.Because)
	}
	return nil
}

// saveSpec makes the record findable, and warns others off, before the first change.
func (s relaunchSteps) saveSpec(ctx context.Context, op *relaunch.Operation) (action.Decision, error) {
	job := op.Job()
	alive := !job.Terminated || job.Successor() != ""
	if op.TaggedAt.IsZero() {
		if err := s.takeCharge(ctx, op, alive); err != nil {
			return action.Decision{}, err
		}
		op.TaggedAt = s.Clock.Now()
		if !job.Changed {
			// An operation that began elsewhere at the same moment has written its tag
			// too. The later write wins, and the other operation gives way.
			return s.pause(min(fleet.UsualLag, op.Timing.Poll.D())), nil
		}
	}
	if !job.Changed && job.Current != "" {
		instance, err := s.Checks.Instance(ctx, job.Current)
		if err != nil {
			return action.Decision{}, err
		}
		if holder := instance.Tags.Operation(); holder != "" && holder != op.ID {
			return action.Decision{}, relaunch.CheckTarget(op, instance, s.Allow.ManagedOnly())
		}
		if decision, err := s.prepareGroup(ctx, op, instance); err != nil || decision.Waits() {
			return decision, err
		}
	}
	job.RestartWaits(s.Clock.Now())
	op.Phase = job.Phase()
	return action.Decision{}, nil
}

func (s relaunchSteps) takeCharge(ctx context.Context, op *relaunch.Operation, alive bool) error {
	job := op.Job()
	if err := s.Store.Latest.Set(ctx, op.LockKey(), op.ID, time.Time{}); err != nil {
		return err
	}
	if err := s.Listener.Takes(ctx, op); err != nil {
		return err
	}
	op.Tagged = nil
	if alive {
		op.Tagged = slices.DeleteFunc(slices.Compact([]string{string(job.Old.ID), string(job.Current)}), func(id string) bool { return id == "" })
	}
	if len(job.Search.Reserved) > 0 {
		hosts, err := s.Watcher.View(ctx, op.Timing.Settle.D())
		if err != nil {
			return err
		}
		for _, id := range job.Search.Reserved {
			// A resumed operation has to claim them again; it can do without one that is taken.
			if _, err := s.Watcher.Claim(ctx, op.ID, id); err != nil {
				return err
			}
			// A stack cannot see a laptop's claims, and would release the host once it is empty.
			if host, _ := hosts.Find(id); host.MarkedForRelease() && s.Store.Private {
				op.Tagged = append(op.Tagged, string(id))
			}
		}
	}
	if err := s.Registry.Save(ctx, op); err != nil {
		return err
	}
	for _, resource := range op.Tagged {
		outcome, err := s.Cloud.Perform(ctx, action.SetTags{Resource: resource, Tags: fleet.Tags{fleet.TagOperation: string(op.ID)}})
		if err != nil {
			return err
		}
		if outcome.Refusal != nil && !job.Changed {
			return outcome.Refusal.Failure(fleet.Failed, resource+" could not be tagged")
		}
	}
	return nil
}
