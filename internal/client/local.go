package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/macwarden/macwarden/internal/cloud/retry"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/engine"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/steps"
	"github.com/macwarden/macwarden/internal/store"
	"github.com/macwarden/macwarden/statemachines"
)

// localRunner runs operations on the embedded engine, in this process.
type localRunner struct {
	*Client
	lease lease
	// fixedCredentials come from the environment, where they cannot be renewed.
	fixedCredentials bool
}

func (l localRunner) run(ctx context.Context, op operation.Operation, admit func(context.Context) error, _ bool, progress Progress) (operation.Operation, error) {
	machine, err := load(op.Head().Kind.Machine())
	if err != nil {
		return op, err
	}
	release, err := l.lease.acquire(ctx, op.Head().ID)
	if errors.Is(err, store.ErrConflict) {
		return op, fleet.Errorf(fleet.Busy, "Another process is running operation %s.", op.Head().ID).Try("Wait for it, or end it with: %s", advice.On(advice.Cancel, op.Head().ID))
	}
	if err != nil {
		return op, err
	}
	defer release()
	if err := admit(ctx); err != nil {
		return op, err
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	tasks := &localTasks{localRunner: l, op: op, progress: progress, stop: stop}
	_, err = machine.Run(ctx, engine.Execution{Name: op.Head().Execution, Input: op.Head().Input(), Clock: l.Clock, Tasks: tasks})
	if !tasks.op.Head().Running() {
		return tasks.op, nil
	}
	if failure, ok := errors.AsType[*engine.Error](err); ok {
		reason := *cmp.Or(tasks.failure, fleet.Errorf(fleet.Failed, "%s", failure.Cause))
		reason.Code = fleet.Failed
		return tasks.op, &reason
	}
	return tasks.op, cmp.Or(context.Cause(ctx), err)
}

func load(name string) (*engine.Machine, error) {
	definition, err := statemachines.Definition(name)
	if err != nil {
		return nil, err
	}
	for _, machine := range wiring.Machines {
		if machine.Name == name {
			return engine.Load(definition, machine.Substitutions("aws", machine.Function))
		}
	}
	return nil, fmt.Errorf("the state machine %s is not wired", name)
}

// localTasks stands in for Lambda, and for the watcher, in one execution.
type localTasks struct {
	localRunner
	op       operation.Operation
	progress Progress
	// failure is the last that a task answered with.
	failure *fleet.Error
	stop    context.CancelCauseFunc
}

func (t *localTasks) Invoke(ctx context.Context, _ string, payload json.RawMessage) (answer json.RawMessage, err error) {
	if err := t.lease.keep(ctx); err != nil {
		id := t.op.Head().ID
		t.stop(fleet.Errorf(fleet.Busy, "Another process has taken operation %s over, because this one was silent for too long.", id).Try("Follow it with: %s", advice.On(advice.Follow, id)))
		return nil, err
	}
	var stored operation.Operation
	task := func(ctx context.Context) (err error) {
		answer, err = t.Serve(ctx, t.op.Head().Kind.Machine(), payload, func(result *steps.Result) { t.failure, stored = result.Error, result.Record })
		return err
	}
	if t.env.Guard != nil {
		unguarded := task
		task = func(ctx context.Context) error { return t.env.Guard(ctx, unguarded) }
	}
	if err = t.throughOutages(ctx, task); stored == nil {
		stored, _ = t.Store.Operation(context.WithoutCancel(ctx), t.op.Head().ID) // The next task meets any error again.
	}
	if stored != nil {
		t.op = stored
		t.progress.Show(stored)
	}
	return answer, err
}

// AwaitToken runs the same watcher as the stack does, as often as the operation polls.
func (t *localTasks) AwaitToken(ctx context.Context, token string, timeout time.Duration) (json.RawMessage, error) {
	clock, timing, woken := t.Clock, t.op.Head().Timing, false
	watch := func(ctx context.Context) (err error) {
		var hosts fleet.Hosts
		if waiter := t.op.Head().Waiter; waiter == nil || waiter.Gate == 0 {
			if hosts, err = t.Watcher.Watch(ctx, timing.Settle.D()); err != nil {
				return err
			}
		}
		return t.Watcher.WakeWaiters(ctx, func(w fleet.Waiter) bool { return w.Due(hosts) }, func(_ context.Context, due string) error {
			woken = woken || due == token
			return nil
		})
	}
	for deadline := clock.Now().Add(timeout); clock.Now().Before(deadline); {
		if err := clock.Sleep(ctx, min(timing.Poll.D(), deadline.Sub(clock.Now()))); err != nil {
			return nil, err
		}
		// The step that this wakes will meet any error again, and knows what it means.
		if err := t.throughOutages(ctx, watch); err != nil || woken {
			return json.RawMessage("{}"), ctx.Err()
		}
	}
	return nil, engine.ErrTimeout
}

// throughOutages pauses while credentials have expired or the network is down.
// Neither says anything about the Mac, so neither may fail the operation.
func (t *localTasks) throughOutages(ctx context.Context, work func(context.Context) error) error {
	clock := t.Clock
	var since time.Time
	var signedOut bool
	for {
		err := work(ctx)
		outage, isOutage := retry.AsOutage(err)
		if !isOutage {
			if signedOut {
				t.progress.Say("AWS answers again; going on.")
			}
			return err
		}
		since = cmp.Or(since, outage.Since, clock.Now())
		left := t.op.Head().Timing.Timeout.D() - clock.Now().Sub(since)
		switch {
		case outage.Credentials && t.fixedCredentials, left <= 0:
			t.stop(outage)
			return err
		case outage.Credentials && !signedOut:
			// The account itself tells of a silence, from its first call.
			signedOut = true
			t.progress.Say("Paused: " + outage.Error() + ". Sign in again in another terminal, and the work goes on.")
		}
		if err := clock.Sleep(ctx, min(t.op.Head().Timing.Poll.D(), left)); err != nil {
			return err
		}
		t.Cloud.ForgetCredentials()
	}
}
