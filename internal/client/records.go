package client

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/steps/registry"
	"github.com/macwarden/macwarden/internal/store"
)

// records are the operations in one place. Those in the state folder can be read without AWS.
type records struct {
	*registry.Registry
	// client is the one whose table holds them; nil for the state folder.
	client *Client
}

func (c *Client) records() records { return records{c.Registry, c} }

// tables are the places in AWS where the environment's records may be: the stack's table, and a shared one.
// It returns those that it has reached, even with an error.
func (e Environment) tables(ctx context.Context) (tables []records, err error) {
	if e.Engine == Local && e.Table == "" {
		return nil, nil
	}
	c, err := e.Connect(ctx)
	if err != nil || !c.Deployed() && c.Table == "" {
		return nil, err
	}
	tables = []records{c.records()}
	if c.Deployed() && e.Engine == Auto && e.Table != "" && e.Table != StackTable && e.Table != c.Stack.Table {
		if c, err = e.On(Local).Connect(ctx); err == nil {
			tables = append(tables, c.records())
		}
	}
	return tables, err
}

func (e Environment) stateFolder() (records, error) {
	state, _, err := e.State()
	return records{Registry: &registry.Registry{Store: store.New(state), Clock: e.Clock, Executor: registry.Processes{Leases: state}}}, err
}

// A Record is a stored operation, and the way to follow, resume or cancel it.
type Record struct {
	operation.Operation
	records
	env Environment
}

// Find looks for an operation in the state folder first, and then in the tables.
func (e Environment) Find(ctx context.Context, id fleet.OperationID) (*Record, error) {
	if err := id.Validate(); err != nil {
		return nil, err
	}
	absent := fleet.Errorf(fleet.NotFound, "There is no operation %s.", id).Try("List them with: %s", advice.List)
	if e.Engine != AWS {
		local, err := e.stateFolder()
		if err != nil {
			return nil, err
		}
		if op, err := local.Store.Operation(ctx, id); err != nil || op != nil {
			return &Record{op, local, e}, err
		}
	}
	tables, err := e.tables(ctx)
	for _, table := range tables {
		if op, err := table.Store.Operation(ctx, id); err != nil || op != nil {
			return &Record{op, table, e}, err
		}
	}
	switch {
	case err == nil:
		return nil, absent
	case e.Engine == AWS:
		return nil, err
	}
	return nil, absent.Then("Only the state folder could be searched. %s", Explain(err))
}

// A View is an operation as it is listed.
type View struct {
	operation.Summary
	Engine Engine `json:"engine"`
	// Interrupted is set for a running operation whose process has died.
	Interrupted bool `json:"interrupted,omitempty"`
	// ExpectedEnd is when it should be over if AWS takes its usual time, and any approval came now.
	ExpectedEnd time.Time         `json:"expectedEndAt,omitzero"`
	Log         []operation.Entry `json:"log,omitempty"`
}

// View sums the operation up.
func (r *Record) View(ctx context.Context) (View, error) {
	view := View{Summary: r.Summary(), Engine: Local}
	if r.client != nil && !r.Head().Embedded {
		view.Engine = AWS
	}
	if r.Head().Running() {
		view.ExpectedEnd = r.ExpectedEnd(r.Clock.Now()).Truncate(time.Second)
	}
	if view.Engine == AWS || !r.Head().Running() {
		return view, nil
	}
	alive, err := r.Executor.Alive(ctx, r.Head())
	view.Interrupted = !alive
	return view, err
}

// List gives the operations of both engines, newest first, and the records that cannot be read.
func (e Environment) List(ctx context.Context) (views []View, unreadable store.Skipped, err error) {
	var sources []records
	if e.Engine != AWS {
		local, err := e.stateFolder()
		if err != nil {
			return nil, nil, err
		}
		sources = append(sources, local)
	}
	tables, err := e.tables(ctx)
	switch sources = append(sources, tables...); {
	case err != nil && (e.Engine == AWS || e.Table != ""):
		return nil, nil, err
	case err != nil:
		e.Warn("Only the state folder is listed. " + e.Word(Explain(err).Advice()))
	}
	views = []View{}
	for _, source := range sources {
		operations, skipped, err := source.Store.Operations(ctx)
		if err != nil {
			return nil, nil, err
		}
		unreadable = append(unreadable, skipped...)
		for _, op := range operations {
			view, err := (&Record{op, source, e}).View(ctx)
			if err != nil {
				return nil, nil, err
			}
			views = append(views, view)
		}
	}
	slices.SortStableFunc(views, func(x, y View) int { return y.Started.Compare(x.Started) })
	return views, unreadable, nil
}

// Wait shows an operation that something else runs, until it has ended.
func (r *Record) Wait(ctx context.Context, progress Progress) (operation.Operation, error) {
	defer progress.Close()
	progress.Show(r.Operation)
	return r.wait(ctx, r.Operation, progress)
}

func (r records) wait(ctx context.Context, op operation.Operation, progress Progress) (operation.Operation, error) {
	const longestPause, silence = 10 * time.Second, 10 * time.Minute
	for head, checked := op.Head(), r.Clock.Now(); head.Running(); {
		// The checks of a new operation are over in moments, and their result is awaited.
		pause := min(head.Timing.Poll.D(), longestPause, time.Second+r.Clock.Now().Sub(head.RunStarted))
		if head.Waiter != nil && head.Waiter.Gate == 0 && head.Kind != operation.KindWait {
			// It sleeps until a host is ready, and has a boot to wait for after that.
			pause = min(2*head.Timing.Poll.D(), time.Minute)
		}
		if err := r.Clock.Sleep(ctx, pause); err != nil {
			return op, err
		}
		latest, err := r.Store.Reread(ctx, op)
		if err != nil || latest == nil {
			return op, cmp.Or(err, error(fleet.Errorf(fleet.NotFound, "The record of operation %s has gone.", head.ID)))
		}
		op, head = latest, latest.Head()
		progress.Show(op)
		if now := r.Clock.Now(); head.Running() && now.Sub(checked) > silence && now.Sub(head.Updated) > silence {
			if alive, err := r.Executor.Alive(ctx, head); err != nil || !alive {
				return op, cmp.Or(err, error(fleet.Errorf(fleet.Failed, "Nothing is running operation %s any more.", head.ID).Then("Continue with: %s", advice.On(advice.Resume, head.ID))))
			}
			checked = now
		}
	}
	return op, nil
}
