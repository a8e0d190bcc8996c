package steps

import (
	"context"
	"io"
	"math"
	"time"

	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/cloud/deployed"
	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
	"github.com/macwarden/macwarden/internal/steps/allocator"
	"github.com/macwarden/macwarden/internal/steps/allow"
	"github.com/macwarden/macwarden/internal/steps/checks"
	"github.com/macwarden/macwarden/internal/steps/registry"
	"github.com/macwarden/macwarden/internal/steps/settings"
	"github.com/macwarden/macwarden/internal/steps/watch"
	"github.com/macwarden/macwarden/internal/store"
)

// Steps holds what the tasks work with. InProcess and OnStack put it together,
// and are all that differs between the two engines.
type Steps struct {
	Cloud     *cloud.Account
	Store     *store.Store
	Clock     clock.Clock
	Registry  *registry.Registry
	Checks    *checks.Checker
	Watcher   *watch.Watcher
	Allocator *allocator.Allocator
	Allow     *allow.List
	Settings  *settings.Source
	// Timing is that of an operation that states none.
	Timing   fleet.Timing
	Listener Listener

	// An execution hands its record to a new one, which start starts, after mostSteps tasks.
	mostSteps int
	start     func(context.Context, *operation.Header) error
	// runChild sees to it that a relaunch which a rollout has begun goes on.
	runChild func(context.Context, *standalone.Relaunch, *relaunch.Operation) (*relaunch.Operation, error)
	// inline is set where that means running its tasks within the rollout's.
	inline bool
	// tick is the finest time that a Wait state honours.
	tick time.Duration
}

// A Listener follows the work, to tell the world of it and to start what comes of it.
type Listener interface {
	HostsChanged(ctx context.Context, changes []watch.HostChange) error
	OperationChanged(ctx context.Context, op operation.Operation) error
	// Takes is called before an operation changes an instance.
	Takes(ctx context.Context, op *relaunch.Operation) error
	// Ends is called with an operation's result, and may add to it.
	Ends(ctx context.Context, op operation.Operation, result *fleet.Error) (*fleet.Error, error)
}

type noListener struct{}

func (noListener) HostsChanged(context.Context, []watch.HostChange) error      { return nil }
func (noListener) OperationChanged(context.Context, operation.Operation) error { return nil }
func (noListener) Takes(context.Context, *relaunch.Operation) error            { return nil }
func (noListener) Ends(_ context.Context, _ operation.Operation, result *fleet.Error) (*fleet.Error, error) {
	return result, nil
}

// InProcess gives the steps for the embedded engine. The executor says who else may be running the operations in records.
func InProcess(account *cloud.Account, records *store.Store, executor registry.Executor, configured config.Config, clock clock.Clock, random io.Reader) *Steps {
	s := &Steps{
		Cloud: account, Store: records.WithPrivateWatch(), Clock: clock, Timing: fleet.LocalTiming, Settings: &settings.Source{Base: configured},
		mostSteps: math.MaxInt, tick: time.Nanosecond, inline: true,
	}
	s.runChild = s.runInline
	return s.assemble(executor, random, 0)
}

// OnStack gives the steps for Step Functions, with the stack's table and allow-lists.
func OnStack(account *cloud.Account, stack *deployed.Stack, clock clock.Clock, random io.Reader) *Steps {
	records := store.New(store.NewDynamo(stack.Dynamo(), stack.Table, clock))
	s := &Steps{
		Cloud: account, Store: records, Clock: clock, Timing: fleet.StackTiming, Settings: &settings.Source{Base: stack.Config, Store: records, Clock: clock},
		Allow: &allow.List{Config: stack.Config, Account: stack.Account, Cloud: account},
		// That keeps an execution well short of 25,000 history events (W1).
		mostSteps: 1500, start: stack.StartExecution, tick: time.Second,
	}
	s.runChild = s.runAsExecution
	return s.assemble(&registry.Shared{Store: records, Stack: stack, Clock: clock}, random, s.Timing.Settle.D())
}

func (s *Steps) assemble(executor registry.Executor, random io.Reader, sharedSettle time.Duration) *Steps {
	s.Listener = noListener{}
	s.Watcher = &watch.Watcher{Cloud: s.Cloud, Store: s.Store, Clock: s.Clock, Settle: sharedSettle,
		Publish: func(ctx context.Context, changes []watch.HostChange) error {
			return s.Listener.HostsChanged(ctx, changes)
		}}
	s.Registry = &registry.Registry{Cloud: s.Cloud, Store: s.Store, Clock: s.Clock, Random: random, Watcher: s.Watcher, Executor: executor,
		Announce: func(ctx context.Context, op operation.Operation) error { return s.Listener.OperationChanged(ctx, op) }}
	s.Checks = &checks.Checker{Cloud: s.Cloud, Store: s.Store, Clock: s.Clock, Watcher: s.Watcher, Allow: s.Allow}
	s.Allocator = &allocator.Allocator{Cloud: s.Cloud, Store: s.Store, Clock: s.Clock, Watcher: s.Watcher, Allow: s.Allow, Settings: s.Settings}
	return s
}
