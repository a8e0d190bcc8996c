package steps

import (
	"context"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
)

// finish puts back what the operation overrode, takes its tag off, and ends it.
func (s *Steps) finish(ctx context.Context, op operation.Operation) (decision action.Decision, err error) {
	switch op := op.(type) {
	case *relaunch.Operation:
		decision, err = relaunchSteps{s}.finish(ctx, op)
	case *asg.Operation:
		decision, err = refreshSteps{s}.finish(ctx, op)
	}
	if err != nil || decision.Waits() {
		return decision, err
	}
	result, err := s.Listener.Ends(ctx, op, op.Result())
	if err == nil {
		op.Head().End(result, s.Clock.Now())
	}
	return decision, err
}

// The last words of an operation are told from the account, which others may have
// changed too, and not from what was tried. If that cannot be read, they say so.
func (s relaunchSteps) finish(ctx context.Context, op *relaunch.Operation) (action.Decision, error) {
	j := op.Job()
	if decision, err := s.restoreResourceGroup(ctx, op.Head(), false); err != nil || decision.Waits() || j == nil {
		return decision, err
	}
	if op.Result() != nil {
		states, err := s.Cloud.States(ctx, []fleet.InstanceID{j.Current})
		if j.LastState = states[j.Current]; err != nil && !definite(err) {
			return action.Decision{}, err
		}
	}
	if op.Kind == operation.KindReset && j.Member && j.Healthy {
		// Its group has seen it reboot (G7). A refusal means that it is leaving.
		if _, err := s.Cloud.Perform(ctx, action.MarkHealthy{Instance: j.Current}); err != nil {
			return action.Decision{}, err
		}
	}
	resources := slices.Clone(op.Tagged)
	if successor := string(j.Successor()); successor != "" && !slices.Contains(resources, successor) {
		resources = append(resources, successor)
	}
	for _, resource := range resources {
		// On an instance that we terminated, the tag tells any stack not to bring it back.
		if j.Terminated && resource == string(j.Old.ID) {
			continue
		}
		if err := s.untag(ctx, op.Head(), resource, action.RemoveTags{Resource: resource, Tags: fleet.Tags{fleet.TagOperation: string(op.ID)}}); err != nil {
			return action.Decision{}, err
		}
	}
	return action.Decision{}, s.Watcher.NoteBoots(ctx, j)
}

func (s refreshSteps) finish(ctx context.Context, op *asg.Operation) (action.Decision, error) {
	if decision, err := s.restoreResourceGroup(ctx, op.Head(), op.Refresh.Superseded); err != nil || decision.Waits() {
		return decision, err
	}
	if op.Refresh.Overrides.Active {
		if readable := op.EndingReadable(); s.Clock.Now().Before(readable) {
			return action.Decision{Wake: readable}, nil
		}
		if err := s.readEnding(ctx, op); err != nil && !definite(err) {
			return action.Decision{}, err
		}
	}
	if err := s.settleTags(ctx, op); err != nil || len(op.Tagged) == 0 {
		return action.Decision{}, err
	}
	return action.Decision{}, s.untag(ctx, op.Head(), op.Target, action.TagGroupOperation{Group: op.Target, Operation: op.ID, Remove: true})
}

func (s *Steps) untag(ctx context.Context, op *operation.Header, resource string, removal action.Action) error {
	outcome, err := s.Cloud.Perform(ctx, removal)
	if outcome.Refusal != nil && outcome.Refusal.Kind != fleet.Missing {
		op.Warn(s.Clock.Now(), "The tag %s is still on %s: %s.", fleet.TagOperation, resource, outcome.Refusal)
	}
	return err
}

func (s refreshSteps) readEnding(ctx context.Context, op *asg.Operation) error {
	r := op.Refresh
	group, err := s.Cloud.Group(ctx, op.Target)
	if err != nil {
		return err
	}
	instances, err := s.Cloud.Instances(ctx, group.MemberIDs()...)
	if err != nil {
		return err
	}
	health, err := s.Cloud.Health(ctx, group.MemberIDs()...)
	if err != nil {
		return err
	}
	launches := r.Target
	if !op.EndsWell() || r.Overrides.Retemplated || launches.Follows {
		if launches, err = s.Checks.Setup(ctx, asg.Request{}, group); err != nil {
			return err
		}
	}
	r.NoteEnding(group, instances, health, launches.Image)
	return nil
}
