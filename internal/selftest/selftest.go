package selftest

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/store"
)

// Step is the self-test, in advice.
const Step advice.Step = "selftest"

// A Test is the one self-test that this machine has in an account and Region.
type Test struct {
	record
	// Resumed is set if an earlier process began it.
	Resumed bool
	// givenUp is set if cleaning up is all that was asked for.
	givenUp bool

	client                *client.Client
	clock                 clock.Clock
	caller                cloud.Identity
	timeout, capacityWait time.Duration
	say                   func(string)
	ec2                   *ec2.Client
	scaling               *autoscaling.Client
	events                *eventbridge.Client
	queues                *sqs.Client

	state         store.Local
	key, revision string
	unlock        func()
}

// Open finds an unfinished self-test, or plans a new one. It changes nothing in
// the account. The caller has to Close it.
func Open(ctx context.Context, c *client.Client, request Request) (*Test, error) {
	env, config := c.Environment(), c.Cloud.Config()
	t := &Test{
		client: c, clock: c.Clock, timeout: request.Timeout, capacityWait: request.WaitForCapacity.D(), say: env.Say,
		ec2: ec2.NewFromConfig(config), scaling: autoscaling.NewFromConfig(config), events: eventbridge.NewFromConfig(config), queues: sqs.NewFromConfig(config),
	}
	var err error
	if t.caller, err = c.Cloud.Caller(ctx); err != nil {
		return nil, err
	}
	if t.state, _, err = env.State(); err != nil {
		return nil, err
	}
	t.key = t.caller.Account + "-" + c.Cloud.Region
	if t.unlock, err = t.state.Acquire(idPrefix + t.key); errors.Is(err, store.ErrConflict) {
		return nil, fleet.Errorf(fleet.Busy, "Another process on this machine is running a self-test in this account and Region.")
	} else if err != nil {
		return nil, err
	}
	if err := t.open(ctx, request); err != nil {
		t.unlock()
		return nil, err
	}
	return t, nil
}

func (t *Test) open(ctx context.Context, request Request) (err error) {
	switch t.Resumed, err = t.load(ctx); {
	case err != nil:
		return err
	case t.Resumed && (request.Host != "" && request.Host != t.Host || request.Type != "" && (request.Type != t.Type || !t.Buys())):
		return fleet.Errorf(fleet.Busy, "%s, on another %s host, is not finished.", t.ID, t.Type).Try("Finish it first with: %s", Step)
	case t.Resumed:
	case request.CleanUp:
		err = t.rebuildRecord(ctx, request.Host)
	case request.Host == "" && request.Type == "":
		return fleet.Errorf(fleet.InvalidInput, "A self-test needs a Mac host.").Try("Name an empty one with %s, or buy one with %s %s.", advice.Host, advice.MaxNewHosts.To(1), advice.Type.To("mac2.metal"))
	default:
		var plan Plan
		plan, err = t.plan(ctx, request)
		t.record = newRecord(plan)
	}
	if t.givenUp = request.CleanUp; t.givenUp && t.Stopped == nil {
		t.Stopped = fleet.Errorf(fleet.Cancelled, "The self-test was given up.")
	}
	return err
}

// rebuildRecord stands in for a record that is lost, as far as cleaning up needs: the host's tag has the id.
func (t *Test) rebuildRecord(ctx context.Context, id fleet.HostID) error {
	if id == "" {
		return fleet.Errorf(fleet.NotFound, "This machine has no record of an unfinished self-test in %s.", t.client.Cloud.Region).Try("If another machine began it, name its host with %s.", advice.Host)
	}
	host, _, err := t.findHost(ctx, id)
	if err != nil {
		return err
	}
	if !strings.HasPrefix(string(host.Tags.Operation()), idPrefix) {
		return fleet.Errorf(fleet.NotFound, "No self-test is using %s.", id)
	}
	t.record, t.Resumed = newRecord(Plan{ID: host.Tags.Operation(), Host: id, Type: host.Type, Zone: host.Zone}), true
	for _, removal := range removals {
		t.Made[removal.thing] = true
	}
	return nil
}

// Close lets another process take the self-test up.
func (t *Test) Close() { t.unlock() }

// OnlyCleansUp reports whether the trials are over, for better or worse.
func (t *Test) OnlyCleansUp() bool { return t.Stopped != nil }

// Run tries the facts and cleans up. It reports what it has learnt even with an
// error. Once ctx has ended it still cleans up, but does not wait to release a host.
func (t *Test) Run(ctx context.Context) (Report, error) {
	if t.Began.IsZero() {
		t.Began = t.clock.Now()
	}
	err := t.run(ctx)
	return t.report(err), err
}

func (t *Test) run(ctx context.Context) error {
	if t.Stopped == nil {
		if err := t.runSteps(ctx); err != nil {
			failure := client.Explain(err)
			if _, definite := fleet.AsError(err); !definite && ctx.Err() == nil && refusalIn(err) == nil {
				// Without AWS or the record there is no cleaning up, and what has been done is still good.
				return unfinished(failure)
			}
			t.Stopped = failure
			t.say("Stopping early: " + failure.Message)
		}
	}
	failure := t.Stopped
	if t.givenUp {
		failure = nil
	}
	lasting := context.WithoutCancel(ctx)
	if err := t.cleanUp(lasting); err != nil {
		return unfinished(client.Explain(err))
	}
	if t.Bought {
		if err := t.releaseHost(ctx); err != nil {
			if t.Stopped == nil {
				return unfinished(client.Explain(err).Then("%s is still billed.", t.Host))
			}
			failure = t.Stopped.Then("%s is still billed. Release it with: %s %s", t.Host, advice.On(advice.ReleaseHosts, t.Host), advice.WhenAllowed)
		}
	}
	if err := t.state.Delete(lasting, recordKind, t.key, t.revision); err != nil || failure == nil {
		return err
	}
	return failure
}

func unfinished(failure *fleet.Error) error {
	return failure.Then("The self-test is not finished, and what it has created may still be billed. Continue with: %s", Step)
}

func refusalIn(err error) *fleet.Refusal {
	refusal, _ := cloud.AsRefusal(err)
	return refusal
}
