package steps

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
)

const (
	// mostPasses bounds how often one task goes back to the group.
	mostPasses = 4
	// membersLife is how long a resource group's list of hosts is trusted. Its pages are small.
	membersLife = 15 * time.Minute
)

// refreshSteps are the tasks of the refresh state machine.
type refreshSteps struct{ *Steps }

func (s refreshSteps) advance(ctx context.Context, op *asg.Operation) (action.Decision, error) {
	r := op.Refresh
	switch op.Phase {
	case operation.PhaseCheck:
		return action.Decision{}, s.checkRefresh(ctx, op)
	case operation.PhaseSaveSpec:
		return s.tagGroup(ctx, op)
	case operation.PhaseTidy:
		return s.tidyGroup(ctx, op)
	case operation.PhaseRollBack:
		return action.Decision{}, s.reverse(ctx, op)
	case operation.PhaseRoll:
		return s.roll(ctx, op)
	}
	if decision, err := s.overrideFor(ctx, op, r.MovesHosts() && op.WindDown == nil && !r.IsHeld()); err != nil || decision.Waits() {
		return decision, err
	}
	if op.Phase == operation.PhaseAllocate {
		return s.buyHosts(ctx, op)
	}
	group, err := s.Checks.GroupOf(ctx, op)
	if err != nil {
		return action.Decision{}, err
	}
	return s.decideEach(ctx, op, func() action.Decision { return r.Prepare(op, group, s.Clock.Now()) })
}

// buyHosts claims those that it has while it waits for the rest, or they would be released as idle after a day.
func (s refreshSteps) buyHosts(ctx context.Context, op *asg.Operation) (action.Decision, error) {
	r := op.Refresh
	decision, err := s.decideEach(ctx, op, func() action.Decision { return r.BuyHosts(op, s.Clock.Now()) })
	for _, host := range r.Supply.Bought {
		if err == nil && decision.Waits() && !r.Supply.Shortage.Since.IsZero() {
			_, err = s.Watcher.Claim(ctx, op.ID, host)
		}
	}
	return decision, err
}

// overrideFor borrows the settings of the resource group that a refresh launches through, if that is needed.
func (s refreshSteps) overrideFor(ctx context.Context, op *asg.Operation, needed bool) (action.Decision, error) {
	if name := op.Refresh.Target.Source.Placement.ResourceGroup; name != "" && (needed || op.ResourceGroup != nil) {
		return s.overrideResourceGroup(ctx, op, name, op.Refresh.Overrides.ResourceGroup)
	}
	return action.Decision{}, nil
}

// decideEach makes one call after another, until the phase is over or has to wait.
func (s refreshSteps) decideEach(ctx context.Context, op *asg.Operation, decide func() action.Decision) (action.Decision, error) {
	for phase, n := op.Phase, 0; op.Phase == phase && n < mostRounds; n++ {
		decision := decide()
		if decision.Do == nil {
			return decision, nil
		}
		if err := s.apply(ctx, op, decision); err != nil {
			return action.Decision{}, err
		}
	}
	return action.Decision{}, nil
}

// tagGroup warns other operations off, as saveSpec does for an instance.
func (s refreshSteps) tagGroup(ctx context.Context, op *asg.Operation) (action.Decision, error) {
	if op.TaggedAt.IsZero() {
		op.Tagged = []string{op.Target}
		if err := s.Registry.Save(ctx, op); err != nil {
			return action.Decision{}, err
		}
		outcome, err := s.Cloud.Perform(ctx, action.TagGroupOperation{Group: op.Target, Operation: op.ID})
		if outcome.Refusal != nil {
			err = outcome.Refusal.Failure(fleet.Failed, "The group could not be tagged")
		}
		op.TaggedAt = s.Clock.Now()
		return s.pause(min(fleet.UsualLag, op.Timing.Poll.D())), err
	}
	group, err := s.Checks.GroupOf(ctx, op)
	if err != nil {
		return action.Decision{}, err
	}
	if problem := asg.CheckGroup(op, group, s.Allow.ManagedOnly()); problem != nil {
		return action.Decision{}, problem
	}
	if op.Phase = operation.PhasePrepare; op.Refresh.Supply.Wanted > 0 {
		op.Phase = operation.PhaseAllocate
	}
	return action.Decision{}, nil
}

// roll is one round of the loop: the jobs in flight go as far as they can, and
// then as many more begin as the floor and the hosts allow.
func (s refreshSteps) roll(ctx context.Context, op *asg.Operation) (action.Decision, error) {
	r := op.Refresh
	resting := map[*job.Job]time.Time{}
	for pass := 1; ; pass++ {
		if err := s.noticeAnswers(ctx, op); err != nil {
			return action.Decision{}, err
		}
		if r.IsHeld() {
			return s.hold(ctx, op)
		}
		if err := s.resurvey(ctx, op); err != nil {
			return action.Decision{}, err
		}
		jobs := r.Jobs(op.Timing, s.Clock.Now())
		decisions, err := s.drive(ctx, op, jobs, func(job *job.Job) bool { return resting[job].IsZero() })
		if err != nil {
			return action.Decision{}, err
		}
		for i, job := range jobs {
			if decisions[i].Waits() {
				resting[job] = decisions[i].Wake
			}
		}
		next, again, err := s.reconcile(ctx, op)
		if err != nil || op.Phase != operation.PhaseRoll {
			return action.Decision{}, err
		}
		if again && pass < mostPasses {
			continue
		}
		for _, wake := range resting {
			next.Wake = fleet.Earlier(next.Wake, wake)
		}
		return next, nil
	}
}

// reconcile reads the group, if anything can have come of that, and makes the calls that follow. again is set if there is more to do at once.
func (s refreshSteps) reconcile(ctx context.Context, op *asg.Operation) (next action.Decision, again bool, err error) {
	r := op.Refresh
	if wake, canWait := op.ReadCanWait(s.Clock.Now()); canWait {
		if due, err := s.hostIsDue(ctx, op); err != nil || !due {
			return action.Decision{Wake: wake}, false, err
		}
	}
	// A member that has died, or whose swap was refused, makes a launch out of a refresh that needed none.
	if decision, err := s.overrideFor(ctx, op, r.MovesHosts()); err != nil || decision.Waits() {
		return decision, false, err
	}
	seen, err := s.observeGroup(ctx, op)
	if err != nil || !op.CheckHold(seen.Group, s.Clock.Now()) {
		return next, false, err
	}
	batch := r.Reconcile(op, seen, s.Clock.Now(), op.ResourceGroup != nil || r.Target.Source.Placement.ResourceGroup == "")
	if wake, canWait := op.ReadCanWait(s.Clock.Now()); canWait {
		batch.Next.Wake = wake
	}
	return batch.Next, batch.Again, s.applyBatch(ctx, op, batch, seen.Hosts)
}

func (s refreshSteps) hostIsDue(ctx context.Context, op *asg.Operation) (bool, error) {
	waiter := op.Refresh.NextRead.Hosts
	if waiter == nil {
		return false, nil
	}
	hosts, err := s.Watcher.Watch(ctx, op.Timing.Settle.D())
	return waiter.Due(hosts), err
}

func (s refreshSteps) observeGroup(ctx context.Context, op *asg.Operation) (seen asg.Observation, err error) {
	r := op.Refresh
	if seen.Group, err = s.Checks.GroupOf(ctx, op); err != nil {
		return seen, err
	}
	if seen.Health, err = s.Cloud.Health(ctx, seen.Group.MemberIDs()...); err != nil {
		return seen, err
	}
	if r.NeedsHosts(seen) {
		if seen.Hosts, err = s.Watcher.Watch(ctx, op.Timing.Settle.D()); err != nil {
			return seen, err
		}
	}
	if name := r.Aim().Source.Placement.ResourceGroup; name != "" && seen.Hosts != nil && s.Clock.Now().Sub(r.HostsRead) > membersLife {
		members, err := s.Cloud.ResourceGroupHosts(ctx, name)
		if err != nil {
			return seen, err
		}
		r.Hosts, r.HostsRead = r.Aim().Hosts(seen.Group, append(members, r.Supply.Bought...)), s.Clock.Now()
	}
	if seen.Group.Tags.Managed() {
		if seen.Flagged, err = s.Cloud.MembersWithAnyOf(ctx, op.Target, fleet.TagReset, fleet.TagOperation); err != nil {
			return seen, err
		}
	}
	seen.Instances, err = s.Cloud.Instances(ctx, r.InstancesToRead(seen)...)
	return seen, err
}

// resurvey looks for outdated members that have joined since the refresh was planned, if there may be any.
func (s refreshSteps) resurvey(ctx context.Context, op *asg.Operation) error {
	r := op.Refresh
	if r.Resurvey && r.Cause == nil && op.WindDown == nil {
		group, err := s.Checks.GroupOf(ctx, op)
		if err != nil {
			return err
		}
		survey, err := s.Checks.SurveyGroup(ctx, op, group, r.Target)
		if err != nil {
			return err
		}
		r.AddOutdated(op, survey, s.Clock.Now())
	}
	r.Resurvey = false
	return nil
}

// applyBatch carries a batch out.
func (s refreshSteps) applyBatch(ctx context.Context, op *asg.Operation, batch asg.Batch, hosts fleet.Hosts) error {
	claimed := hosts.Where(func(h fleet.HostView) bool { return h.ClaimedBy == op.ID }).IDs()
	if slices.ContainsFunc(claimed, func(id fleet.HostID) bool { return !slices.Contains(batch.Claims, id) }) {
		if err := s.Watcher.ReleaseClaims(ctx, op.ID, batch.Claims); err != nil {
			return err
		}
	}
	for _, host := range batch.Claims {
		if slices.Contains(claimed, host) {
			continue
		}
		// The batch is dropped with the error, and decided again without the host.
		if refusal, err := s.Watcher.Claim(ctx, op.ID, host); err != nil || refusal != nil {
			return cmp.Or(err, fmt.Errorf("another operation has claimed %s", host))
		}
	}
	if err := s.Watcher.NoteBoots(ctx, batch.Ended...); err != nil {
		return err
	}
	return s.apply(ctx, op, batch.Calls...)
}

// hold gives a group that waits for approval back to its owner, all but its template, and sleeps.
func (s refreshSteps) hold(ctx context.Context, op *asg.Operation) (action.Decision, error) {
	r := op.Refresh
	group, err := s.Checks.GroupOf(ctx, op)
	if err != nil || !op.CheckHold(group, s.Clock.Now()) {
		return action.Decision{}, err
	}
	if err := s.recallOwners(ctx, op.Head()); err != nil {
		return action.Decision{}, err
	}
	batch, released := r.Release(op, group, s.Clock.Now())
	if released {
		if decision, err := s.restoreResourceGroup(ctx, op.Head(), false); err != nil || decision.Waits() {
			return decision, err
		}
		r.Overrides.ResourceGroup = fleet.HostManagement{}
		// The group's tags must no longer say that these were borrowed.
		if err := cmp.Or(s.Watcher.ReleaseClaims(ctx, op.ID, nil), s.writeDown(ctx, op)); err != nil {
			return action.Decision{}, err
		}
		if err := s.announceHold(ctx, op); err != nil {
			return action.Decision{}, err
		}
		batch = r.Hold(op, group, s.Clock.Now())
	}
	return batch.Next, s.apply(ctx, op, batch.Calls...)
}

func (s refreshSteps) reverse(ctx context.Context, op *asg.Operation) error {
	group, err := s.Checks.GroupOf(ctx, op)
	if err != nil {
		return err
	}
	survey, err := s.Checks.SurveyGroup(ctx, op, group, *op.Refresh.Back)
	if err == nil {
		op.Refresh.RollBack(op, survey, s.Clock.Now())
	}
	return err
}

func (s refreshSteps) tidyGroup(ctx context.Context, op *asg.Operation) (action.Decision, error) {
	r := op.Refresh
	var seen asg.TidyObservation
	for version, number := range map[string]*int64{fleet.Latest: &seen.Latest, fleet.Default: &seen.Default} {
		if version != r.Overrides.Template.Version && version != r.Request.TemplateVersion {
			continue
		}
		read, err := s.Cloud.TemplateVersion(ctx, fleet.TemplateRef{ID: r.LastingTemplate(), Version: version})
		if err != nil {
			return action.Decision{}, err
		}
		*number = read.Number
	}
	if err := s.recallOwners(ctx, op.Head()); err != nil {
		return action.Decision{}, err
	}
	for range mostRounds {
		var err error
		seen.Group, err = s.Checks.GroupOf(ctx, op)
		if failure, ok := fleet.AsError(err); ok && failure.Code == fleet.NotFound {
			// A group that has been deleted has nothing to be given back.
			op.Phase, r.Overrides.Set, r.Overrides.Noted = operation.PhaseFinish, r.Overrides.Owner, nil
			return action.Decision{}, nil
		}
		if err == nil && seen.Hosts == nil && (len(r.Supply.Bought) > 0 || r.Tally.Terminated > 0 && len(r.Supply.Old) > 0) {
			seen.Hosts, err = s.Watcher.View(ctx, op.Timing.Settle.D())
		}
		if err != nil {
			return action.Decision{}, err
		}
		batch := r.Tidy(op, seen, s.Clock.Now())
		if err := s.apply(ctx, op, batch.Calls...); err != nil || op.Phase != operation.PhaseTidy {
			return action.Decision{}, err
		}
		if !batch.Again {
			return batch.Next, nil
		}
	}
	return s.lookSoon(op.Head()), nil
}
