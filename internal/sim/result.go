package sim

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/macwarden/macwarden/internal/sim/account"
	"github.com/macwarden/macwarden/internal/sim/scenario"
	"github.com/macwarden/macwarden/internal/sim/stack"
	"github.com/macwarden/macwarden/internal/sim/wire"
	"github.com/macwarden/macwarden/internal/store"
)

const lockKind = store.Kind("lock")

// A Result is the outcome of a run. Its counts come from the simulated account,
// not from the product's records.
type Result struct {
	Name string `json:"name"`
	Seed uint64 `json:"seed"`
	// Status is "succeeded" if every operation did, "none" if there was none, else "failed".
	Status    string `json:"status"`
	ErrorCode string `json:"errorCode"`
	Strategy  string `json:"strategy"`
	// Minutes run from the first step to the end of the last operation.
	Minutes float64 `json:"minutes"`
	account.Totals
	// Floor is the sum of the groups' floors.
	Floor int            `json:"floor"`
	Calls map[string]int `json:"calls"`
	// RateLimited counts those that drew on one of the account's rate limits (I5), and Throttled those that exceeded it.
	RateLimited int      `json:"rateLimited"`
	Throttled   int      `json:"throttled"`
	Violations  []string `json:"violations"`
	// Unmet are the scenario's expectations that do not hold, as sentences.
	Unmet []string `json:"unmet"`
	// Refusals are the outside steps that had no effect, and why.
	Refusals []string         `json:"refusals,omitempty"`
	Commands []CommandResult  `json:"commands"`
	Timeline account.Timeline `json:"timeline"`
	// Stack is set for a scenario with "engine: aws".
	Stack *stack.Figures `json:"stack,omitempty"`
	// Faults counts those that were injected into calls.
	Faults wire.Injected `json:"-"`
	// Outside counts the outside steps that had an effect.
	Outside map[scenario.Action]int `json:"-"`
	// AWS reaches the account as the run left it, for one goroutine at a time.
	AWS aws.Config `json:"-"`
}

// A CommandResult is what one command did.
type CommandResult struct {
	Args   []string `json:"args"`
	Exit   int      `json:"exit"`
	Stdout string   `json:"stdout"`
	Stderr string   `json:"stderr"`
	// KilledAt names the AWS call at which Options.Kill ended it, if it got that far.
	KilledAt string `json:"killedAt,omitempty"`
}

// Passed reports whether all expectations hold and the audit found nothing.
func (r *Result) Passed() bool { return len(r.Unmet) == 0 && len(r.Violations) == 0 }

func (r *run) result(ctx context.Context, hanging bool) (*Result, error) {
	r.Time.Close()
	result := &Result{
		Name: r.Scenario.Name, Seed: r.options.Seed, Totals: r.Account.Totals(), Floor: r.Account.Floor(),
		Calls: r.Server.Calls(), RateLimited: r.Server.RateLimited(), Throttled: r.Server.Throttled(),
		Violations: r.Account.Violations(), Unmet: []string{}, Refusals: r.refusals, Commands: []CommandResult{},
		Timeline: r.Account.Timeline(), Faults: r.Server.Injected(), Outside: r.outside, AWS: r.Server.Config(wire.Caller{Outsider: true}),
	}
	r.summarize(result)
	stores := []store.Backend{r.state}
	if r.deployment != nil {
		stores, result.Stack = append(stores, r.deployment.table()), new(r.deployment.Figures())
	}
	for _, backend := range stores {
		locks, err := backend.List(ctx, lockKind)
		if err != nil {
			return nil, fmt.Errorf("looking for locks: %w", err)
		}
		for _, lock := range locks {
			result.Violations = append(result.Violations, fmt.Sprintf("The lock on %s was left in the store.", lock.Key))
		}
	}
	if hanging {
		result.Unmet = append(result.Unmet, fmt.Sprintf("Something was still going on %.0f days after the last step.", patience.Hours()/24))
	}
	for _, c := range r.commands {
		result.Commands = append(result.Commands, c.CommandResult)
		if c.wantExit != nil && c.Exit != *c.wantExit && c.KilledAt == "" {
			result.Unmet = append(result.Unmet, fmt.Sprintf("%q exited with %d; expected %d.", c.line, c.Exit, *c.wantExit))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(r.Scenario.Expect)) {
		if want, got := r.Scenario.Expect[key], result.field(key); !want.Holds(got) {
			result.Unmet = append(result.Unmet, fmt.Sprintf("%s is %s; expected %s.", key, cmp.Or(got, "empty"), cmp.Or(want.String(), "empty")))
		}
	}
	return result, nil
}

func (r *run) summarize(result *Result) {
	var firstStep time.Duration
	if steps := r.Scenario.Steps; len(steps) > 0 {
		firstStep = time.Duration(slices.MinFunc(steps, func(x, y scenario.Step) int { return cmp.Compare(x.At, y.At) }).At)
	}
	result.Status = "none"
	for _, op := range r.operations {
		result.Strategy = cmp.Or(result.Strategy, op.strategy)
		if op.cutShort && op != &r.commands[len(r.commands)-1].operation {
			continue
		}
		if failed := op.failed || op.ended.IsZero(); failed && result.Status != "failed" {
			result.Status, result.ErrorCode = "failed", op.errorCode
		} else if result.Status == "none" {
			result.Status = "succeeded"
		}
		took := cmp.Or(op.ended, r.Time.Now()).Sub(r.start) - firstStep
		result.Minutes = max(result.Minutes, math.Round(took.Minutes()*100)/100)
	}
}

// field prints the part of the result that a key of "expect" names.
func (r *Result) field(key string) string {
	if word, ok := map[string]string{"status": r.Status, "errorCode": r.ErrorCode, "strategy": r.Strategy}[key]; ok {
		return word
	}
	name, rest, _ := strings.Cut(key, ".")
	switch name {
	case "minutes":
		return strconv.FormatFloat(r.Minutes, 'f', -1, 64)
	case "billedHostHours":
		return strconv.FormatFloat(r.BilledHostHours, 'f', -1, 64)
	case "jobs":
		return strconv.FormatFloat(map[string]float64{"done": float64(r.Jobs.Done), "killed": float64(r.Jobs.Killed), "waitP95": r.Jobs.WaitP95, "waitMax": r.Jobs.WaitMax}[rest], 'f', -1, 64)
	case "stack":
		return strconv.FormatFloat(r.Stack.Figure(rest), 'f', -1, 64)
	case "groups":
		dot := strings.LastIndex(rest, ".")
		size := r.Groups[rest[:dot]]
		return fmt.Sprint(map[string]int32{"min": size.Min, "desired": size.Desired, "max": size.Max}[rest[dot+1:]])
	}
	return strconv.Itoa(map[string]int{
		"minInService": r.MinInService, "launched": r.Launched, "terminated": r.Terminated, "swapped": r.Swapped,
		"hostsAllocated": r.HostsAllocated, "hostsReleased": r.HostsReleased, "failedLaunches": r.FailedLaunches, "rebalanced": r.Rebalanced,
		"violations": len(r.Violations), "rateLimited": r.RateLimited, "throttled": r.Throttled, "onImage": r.OnImage[rest], "onType": r.OnType[rest], "calls": r.Calls[rest],
	}[name])
}
