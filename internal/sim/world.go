package sim

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/macwarden/macwarden/internal/sim/account"
	"github.com/macwarden/macwarden/internal/sim/scenario"
	"github.com/macwarden/macwarden/internal/sim/vtime"
	"github.com/macwarden/macwarden/internal/sim/wire"
)

// A World is the parts of a simulation that a deployed stack plugs into.
type World struct {
	// Context ends with the simulation.
	Context  context.Context
	Scenario *scenario.Scenario
	Product  Product
	Time     *vtime.Scheduler
	Random   *rand.Rand
	Server   *wire.Server
	// Account's OnEvent is the stack's to set, and its CheckForUserData takes
	// the payloads, events and logs in which user data must not be.
	Account *account.Account

	run        *run
	entropy    *rand.ChaCha8
	configText string
}

// An OperationEvent is the detail of an "Operation State Change" event, and
// also the part of a command's JSON output that the simulator reads.
type OperationEvent struct {
	OperationID string `json:"operationId"`
	Kind        string `json:"kind"`
	Target      string `json:"target"`
	// Parent is the rollout that it is part of.
	Parent string `json:"parentOperationId"`
	// Status is running, succeeded, failed or cancelled.
	Status   string `json:"status"`
	Strategy string `json:"strategy"`
	Error    struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

func newWorld(ctx context.Context, s *scenario.Scenario, r *run) (*World, error) {
	seed := r.options.Seed
	var key [32]byte
	copy(key[:], strconv.FormatUint(seed, 10))
	w := &World{
		Context: ctx, Scenario: s, Product: r.options.Product, Time: vtime.New(r.start),
		Random: rand.New(rand.NewPCG(seed, 1)), run: r, entropy: rand.NewChaCha8(key),
	}
	w.Server = wire.NewServer(w.Time, rand.New(rand.NewPCG(seed, 2)), s.Region())
	w.Server.HandOver = r.options.Quick
	w.Server.Faults = wire.Faults{Throttle: s.Faults.Throttle, LoseReply: s.Faults.LoseReply, Crash: s.Faults.Crash}
	text, err := json.Marshal(s.Config)
	if err != nil {
		return nil, fmt.Errorf("writing the configuration of %s: %w", s.Name, err)
	}
	w.configText = string(text)
	w.Account, err = account.New(s, r.options.Copy, w.Time, rand.New(rand.NewPCG(seed, 3)), w.Server)
	return w, err
}

// NewProcess is the world as caller finds it. Its output is discarded, and its
// environment holds the Region and the scenario's configuration, until the
// fields are replaced.
func (w *World) NewProcess(caller wire.Caller) Process {
	environment := map[string]string{"AWS_REGION": w.Scenario.Region(), "MACWARDEN_CONFIG_TEXT": w.configText}
	return Process{
		AWS: w.Server.Config(caller), Clock: w.Time, Random: w.entropy,
		Getenv: func(key string) string { return environment[key] },
		Stdout: io.Discard, Stderr: io.Discard, State: w.run.state, Guard: w.Server.Guard, Quiet: w.Account.Quiet,
	}
}

// Report tells the run of an "Operation State Change" event at the moment that
// it is published, whether or not it is then delivered.
func (w *World) Report(event OperationEvent) {
	r := w.run
	op := r.byID[event.OperationID]
	if op == nil {
		op = &operation{}
		r.byID[event.OperationID], r.operations = op, append(r.operations, op)
		// A step that names {operation} never means one of the many that the stack runs between builds.
		if event.Kind != "reset" && event.Kind != "retire" {
			r.lastOperationID = event.OperationID
		}
	}
	op.strategy = cmp.Or(op.strategy, event.Strategy)
	op.ended, op.failed, op.errorCode = time.Time{}, false, ""
	if event.Status != "running" {
		op.ended, op.failed, op.errorCode = w.Time.Now(), event.Status != "succeeded", event.Error.Code
	}
	if event.Status == "cancelled" {
		op.errorCode = cmp.Or(op.errorCode, "Cancelled")
	}
}
