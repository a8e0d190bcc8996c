package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/macwarden/macwarden/internal/duration"
	"github.com/macwarden/macwarden/internal/engine"
	"github.com/macwarden/macwarden/internal/sim/account"
	"github.com/macwarden/macwarden/internal/sim/scenario"
	"github.com/macwarden/macwarden/internal/sim/wire"
	"github.com/macwarden/macwarden/internal/store"
)

const (
	// quietTime is how long nothing must have happened for a run to end.
	quietTime = 2 * time.Minute
	// patience is how long after its last step a run may stay busy.
	patience = 30 * 24 * time.Hour
)

// Options are what a run needs besides its scenario.
type Options struct {
	Product Product
	// Definition, if set, gives the deployed stack other state machines than ours.
	Definition func(machine string) ([]byte, error)
	// History, if set, hears each event of the deployed stack's executions.
	History func(machine, execution string, event engine.Event)
	// Copy, if set, is a real account's state to begin from.
	Copy *account.Copy
	// Quick spares most reads their encoding. The run is the same, several times sooner.
	Quick bool
	// Seed fixes every choice.
	Seed uint64
	// Start is the time on the clock at first. Run has a fixed default, and Serve the present.
	Start time.Time
	// Stderr, if set, gets the commands' progress as they write it.
	Stderr io.Writer
	// Kill, if set, ends a command at one of its AWS calls.
	Kill *Kill
	// Restrict, if set, is asked about each call, besides the scenario's deny and the stack's roles.
	Restrict wire.Authorizer
}

// A Kill is a kill -9 at a chosen point, and what the user does about it.
type Kill struct {
	// Command is which one to kill, from 0 for the first that is run.
	Command int
	// AtCall counts the command's AWS calls from 1.
	AtCall int
	// After is whether that call has taken effect.
	After bool
	// Then is the command line to run next. If it is empty, or names an
	// {operation} and none has been recorded, the same command is run again.
	Then string
}

// A run is one simulation in progress.
type run struct {
	*World
	options    Options
	deployment *deployment
	state      *store.Memory
	start      time.Time

	stepsLeft  int
	running    []*command
	commands   []*command
	operations []*operation
	byID       map[string]*operation
	// lastOperationID is the newest that any command or event has shown.
	lastOperationID string
	refusals        []string
	outside         map[scenario.Action]int
	expiredUntil    time.Time
}

// Run plays a scenario to its end, as fast as it can. What the product does
// wrong is in the result; an error means that the simulation itself could not run.
func Run(ctx context.Context, s *scenario.Scenario, options Options) (*Result, error) {
	r, err := newRun(ctx, s, options, time.Date(2026, time.January, 5, 9, 0, 0, 0, time.UTC))
	if err != nil {
		return nil, err
	}
	defer r.Time.Close()
	ended, hanging := false, false
	r.watchForEnd(func(gaveUp bool) { ended, hanging = true, gaveUp })
	if err := r.Time.Run(ctx, func() bool { return ended }); err != nil {
		return nil, fmt.Errorf("simulating %s: %w", s.Name, err)
	}
	return r.result(ctx, hanging)
}

// Serve plays a scenario at speed times real time, and answers AWS's clients on
// listener, until ctx ends.
func Serve(ctx context.Context, s *scenario.Scenario, options Options, listener net.Listener, speed float64) error {
	defer listener.Close()
	if !(speed > 0 && speed <= 1e6) {
		return fmt.Errorf("the speed must be above 0 and at most 1000000, not %v", speed)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r, err := newRun(ctx, s, options, time.Now().UTC().Round(0))
	if err != nil {
		return err
	}
	defer r.Time.Close()
	server := &http.Server{Handler: r.Server, ReadHeaderTimeout: time.Minute, BaseContext: func(net.Listener) context.Context { return ctx }}
	served := make(chan error, 1)
	go func() {
		served <- server.Serve(listener)
		cancel()
	}()
	r.Time.RunPaced(ctx, speed)
	_ = server.Close() // Any failure of the listener comes from Serve.
	if err := <-served; !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serving the simulation: %w", err)
	}
	return nil
}

func newRun(ctx context.Context, s *scenario.Scenario, options Options, usualStart time.Time) (*run, error) {
	r := &run{options: options, state: store.NewMemory(), start: cmp.Or(options.Start, usualStart), byID: map[string]*operation{}, outside: map[scenario.Action]int{}}
	var err error
	if r.World, err = newWorld(ctx, s, r); err != nil {
		return nil, err
	}
	r.Server.Expired = func(caller wire.Caller) bool { return caller.Role == "" && r.Time.Now().Before(r.expiredUntil) }
	r.Server.Watch(r.killAtCall)
	if options.Restrict != nil {
		r.Server.Restrict(options.Restrict)
	}
	r.Account.Allow(account.Consent{DeleteRoot: s.Config.RootRetention != ""})
	for _, pool := range s.Config.Pools {
		r.Account.Allow(account.Consent{Hosts: pool.Budget})
	}
	for group, given := range s.Config.Capacity {
		r.Account.SetPolicy(group, account.Policy{MaxHosts: *given.MaxHosts, Min: given.Min, Follow: given.Follow})
	}
	if s.Engine == scenario.AWS {
		if r.deployment, err = deploy(r.World); err != nil {
			r.Time.Close()
			return nil, fmt.Errorf("deploying the simulated stack: %w", err)
		}
		r.start = r.Time.Now()
	}
	for _, step := range s.Steps {
		if step.Run != "" && options.Product == nil {
			r.Time.Close()
			return nil, fmt.Errorf("scenario %s runs commands, and this simulation has no product", s.Name)
		}
		r.stepsLeft += step.Times
		r.schedule(step, time.Duration(step.At), step.Times)
	}
	return r, nil
}

func (r *run) schedule(step scenario.Step, wait time.Duration, times int) {
	r.Time.After(wait, func() {
		r.stepsLeft--
		if times > 1 {
			r.schedule(step, time.Duration(step.Every), times-1)
		}
		if step.Run != "" {
			r.consentTo(step.Run)
			r.startCommand(step.Run, step.Exit)
		} else if err := r.act(step); err != nil {
			r.refusals = append(r.refusals, fmt.Sprintf("At %v, %s %s had no effect: %v", r.Time.Now().Sub(r.start), step.Outside, step.Target, err))
		} else {
			r.outside[step.Outside]++
		}
	})
}

func (r *run) act(step scenario.Step) error {
	switch step.Outside {
	case scenario.AbortExecution:
		return r.deployment.abort(step.Target)
	case scenario.ExpireCredentials:
		lapse, err := duration.Parse(step.Value)
		r.expiredUntil = r.Time.Now().Add(lapse)
		return err
	case scenario.LoseState:
		r.state = store.NewMemory()
		return nil
	case scenario.Kill, scenario.Interrupt:
		if len(r.running) == 0 {
			return errors.New("no command is running")
		}
		r.running[0].end(step.Outside == scenario.Kill)
		return nil
	}
	return r.Account.Act(step.Outside, step.Target, step.Value)
}

func (r *run) busy() bool {
	return len(r.running) > 0 || !r.Account.Settled() || r.deployment != nil && r.deployment.Busy()
}

// watchForEnd calls end once all has been quiet, or has been busy for too long.
func (r *run) watchForEnd(end func(gaveUp bool)) {
	const interval = 10 * time.Second
	until := r.start.Add(time.Duration(r.Scenario.Until))
	lastStep, lastBusy := until, until
	var look func()
	look = func() {
		now := r.Time.Now()
		switch {
		case r.stepsLeft > 0:
			lastStep, lastBusy = now, now
		case now.Sub(lastStep) > patience:
			end(true)
		case r.busy():
			lastBusy = now
		case now.Sub(lastBusy) >= quietTime:
			end(false)
		}
		r.Time.After(interval, look)
	}
	r.Time.After(until.Sub(r.start), look)
}
