package steps

import (
	"context"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
)

// mostRounds bounds the calls of one task, which has a Lambda's time to run in.
const mostRounds = 40

// drive advances jobs until each is done, waits, or is no longer active, and
// returns the last decision for each. A round reads once and writes the record
// once, however many jobs there are.
func (s *Steps) drive(ctx context.Context, op operation.Operation, jobs []*job.Job, active func(*job.Job) bool) ([]action.Decision, error) {
	head, halt := op.Head(), op.Head().WindDown
	if refresh, isRefresh := op.(*asg.Operation); isRefresh {
		halt = refresh.Halt()
	}
	decisions := make([]action.Decision, len(jobs))
	for range mostRounds {
		var due []int
		var query fleet.Query
		for i, job := range jobs {
			if !job.Done() && !decisions[i].Waits() && active(job) {
				due = append(due, i)
				job.ExpireWatch(s.Clock.Now())
				query.Add(job.Query())
			}
		}
		if len(due) == 0 {
			return decisions, nil
		}
		seen, err := s.observe(ctx, head, query)
		if err != nil {
			return nil, err
		}
		var acting []action.Decision
		for _, i := range due {
			decisions[i] = job.Advance(jobs[i], seen, head.Timing, halt, s.Clock.Now())
			head.Record(jobs[i].News()...)
			if decisions[i].Do != nil {
				acting = append(acting, decisions[i])
			}
		}
		if err := s.apply(ctx, op, acting...); err != nil {
			return nil, err
		}
		for _, i := range due {
			head.Record(jobs[i].News()...)
		}
	}
	for i := range decisions {
		decisions[i] = s.pause(head.Timing.Poll.D())
	}
	return decisions, nil
}

// apply stores the record, and then makes the decisions' calls in order.
func (s *Steps) apply(ctx context.Context, op operation.Operation, decisions ...action.Decision) error {
	if len(decisions) == 0 {
		return nil
	}
	if err := s.writeDown(ctx, op); err != nil {
		return err
	}
	for _, decision := range decisions {
		outcome, err := s.perform(ctx, op.Head(), decision.Do)
		if err != nil {
			return err
		}
		outcome.At = s.Clock.Now()
		decision.Then(outcome)
	}
	return nil
}

func (s *Steps) observe(ctx context.Context, head *operation.Header, query fleet.Query) (fleet.Observation, error) {
	seen, err := s.Cloud.Observe(ctx, query)
	if err == nil && query.Hosts {
		seen.Hosts, err = s.Watcher.Watch(ctx, head.Timing.Settle.D())
	}
	return seen, err
}

// perform makes a change: in AWS or, for the actions that involve other operations, in the store.
func (s *Steps) perform(ctx context.Context, head *operation.Header, call action.Action) (action.Outcome, error) {
	switch call := call.(type) {
	case action.ClaimHost:
		refusal, err := s.Watcher.Claim(ctx, head.ID, call.Host)
		return action.Outcome{Refusal: refusal}, err
	case action.BuyHost:
		return s.Allocator.Buy(ctx, call.Order)
	case action.ReplaceHost:
		return s.Allocator.ReplaceFor(ctx, head, call.Host)
	default:
		return s.Cloud.Perform(ctx, call)
	}
}

// writeDown comes before any change. It stores all that is needed to finish or undo it.
func (s *Steps) writeDown(ctx context.Context, op operation.Operation) error {
	if refresh, isRefresh := op.(*asg.Operation); isRefresh {
		return refreshSteps{s}.saveWithTags(ctx, refresh)
	}
	return s.Registry.Save(ctx, op)
}
