package selftest

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/steps/allocator"
)

func (t *Test) findHost(ctx context.Context, id fleet.HostID) (fleet.HostView, fleet.Hosts, error) {
	hosts, err := t.client.Watcher.View(ctx, 0)
	host, listed := hosts.Find(id)
	if err == nil && !listed {
		err = fleet.NotInRegion("host "+string(id), t.client.Cloud.Region)
	}
	return host, hosts, err
}

// freeHost refuses a named host that anything else is using, or could begin to use.
func (t *Test) freeHost(ctx context.Context, plan Plan) (fleet.HostView, error) {
	host, hosts, err := t.findHost(ctx, plan.Host)
	switch {
	case err != nil:
		return host, err
	case !host.Mac():
		return host, fleet.Errorf(fleet.InvalidInput, "%s is not a Mac host.", host.ID)
	case host.Readiness.Lost():
		return host, fleet.Errorf(fleet.HostFailed, "%s is %s.", host.ID, host.Readiness)
	case host.Operation() != "" && host.Operation() != plan.ID:
		return host, fleet.Errorf(fleet.Busy, "%s is in use by operation %s.", host.ID, fleet.ShellWord(string(host.Operation())))
	case len(host.Instances) > 0:
		return host, fleet.Errorf(fleet.Busy, "%s is occupied by %s. A self-test needs an empty host.", host.ID, fleet.List(host.Instances))
	case host.InResourceGroup:
		return host, fleet.Errorf(fleet.Busy, "%s is in a host resource group, which may launch on it at any time. A self-test needs a host outside one.", host.ID)
	case host.AutoPlacement:
		return host, fleet.Errorf(fleet.Busy, "%s has auto-placement on, so other launches may land on it. To go ahead, first run: aws ec2 modify-hosts --host-ids %[1]s --auto-placement off", host.ID)
	}
	demand, err := t.client.Allocator.Demand(ctx, hosts)
	if err != nil {
		return host, err
	}
	for _, instance := range demand.Stopped {
		if instance.Placement.Host == host.ID && !instance.Tags.Has(fleet.TagParked) {
			return host, fleet.Errorf(fleet.Busy, "The stopped instance %s needs %s to start. A self-test needs a host that nothing counts on.", instance.ID, host.ID)
		}
	}
	return host, nil
}

// takeHost buys the host or tags the named one, and waits until it has room.
func (t *Test) takeHost(ctx context.Context, p *progress) error {
	take := t.tagHost
	if t.Buys() {
		take = t.buyHost
	}
	if err := take(ctx); err != nil {
		return err
	}
	return t.await(ctx, p, t.scrubWait(), func() (bool, error) {
		host, err := t.host(ctx)
		return hasRoom(host), err
	})
}

func (t *Test) tagHost(ctx context.Context) error {
	// The question may have stood unanswered for hours.
	if _, err := t.freeHost(ctx, t.Plan); err != nil {
		return err
	}
	return t.create(ctx, hostTag, func() error { return t.tag(ctx, string(t.Host), fleet.TagOperation, string(t.ID)) })
}

func (t *Test) buyHost(ctx context.Context) error {
	tags := fleet.Tags{Tag: string(t.ID), fleet.TagOperation: string(t.ID)}
	if t.client.Deployed() {
		tags[fleet.TagManaged] = "true"
	}
	return t.create(ctx, hostTag, func() error {
		// The ledger has the order under the id, so placing it again buys nothing more.
		bought, err := t.client.Allocator.Fill(ctx, allocator.Request{ID: t.ID, Count: 1, Tags: tags, WaitForCapacity: t.capacityWait}, t.Sources, t.say)
		if len(bought) > 0 {
			t.Host, t.Zone, t.Bought = bought[0].Host, bought[0].Zone, true
		}
		return err
	})
}

func (t *Test) scrubWait() wait {
	return wait{idly, t.timeout, fleet.Errorf(fleet.HostTimeout, "%s was still not ready after %s.", t.Host, fleet.Span(t.timeout)).Try("Allow more with %s.", advice.Timeout)}
}

// host is zero while EC2 does not list it. A host that has failed ends the self-test.
func (t *Test) host(ctx context.Context) (types.Host, error) {
	out, err := t.ec2.DescribeHosts(ctx, &ec2.DescribeHostsInput{HostIds: []string{string(t.Host)}})
	if err != nil || len(out.Hosts) == 0 {
		return types.Host{}, cloud.Ignoring(err, "InvalidHostID.NotFound")
	}
	host := out.Hosts[0]
	if host.State == types.AllocationStatePermanentFailure || host.ReleaseTime != nil {
		return host, fleet.Errorf(fleet.HostFailed, "%s is %s.", t.Host, host.State)
	}
	return host, nil
}

func hasRoom(host types.Host) bool {
	return host.State == types.AllocationStateAvailable && len(host.Instances) == 0 && host.AvailableCapacity != nil &&
		slices.ContainsFunc(host.AvailableCapacity.AvailableInstanceCapacity, func(c types.InstanceCapacity) bool { return c.AvailableCapacity != nil && *c.AvailableCapacity > 0 })
}

// checkNoHostTakesLaunches makes sure that a group of the self-test cannot launch a Mac on someone else's host.
func (t *Test) checkNoHostTakesLaunches(ctx context.Context) error {
	hosts, err := t.client.Cloud.Hosts(ctx)
	if slices.ContainsFunc(hosts, func(h fleet.Host) bool {
		return h.AutoPlacement && h.Zone == t.Zone && h.Takes(t.Type) && h.ReleasedAt.IsZero()
	}) {
		return obstacle("A group could have launched on another host of this type and zone, which has auto-placement on.")
	}
	return err
}

// outlastFirstDay keeps the Mac on a bought host until that may be released, so that
// the scrub that follows is one in which a release can be tried (H10).
func (t *Test) outlastFirstDay(ctx context.Context) error {
	host, _, err := t.findHost(ctx, t.Host)
	if err != nil || !t.clock.Now().Before(host.ReleasableAt()) {
		return err
	}
	t.say("  First waiting until " + fleet.Moment(host.ReleasableAt()) + ", when the host may be released. An interrupt gives the report now, without I6 and H10.")
	for t.clock.Now().Before(host.ReleasableAt()) {
		// A timer stands still while a laptop is closed.
		if err := t.clock.Sleep(ctx, min(10*time.Minute, host.ReleasableAt().Sub(t.clock.Now()))); err != nil {
			return err
		}
	}
	return nil
}

// releaseInScrub is H10.
func (t *Test) releaseInScrub(ctx context.Context, p *progress) error {
	if !t.Buys() {
		return obstacle("The self-test releases only a host that it has bought.")
	}
	if err := t.untagHost(ctx); err != nil {
		return err
	}
	return t.await(ctx, p, wait{idly, 20 * time.Minute, obstacle("The host was not seen in its last scrub.")}, func() (bool, error) {
		hosts, err := t.client.Watcher.View(ctx, 0)
		host, listed := hosts.Find(t.Host)
		switch {
		case err != nil:
			return false, err
		case !listed || host.Readiness == fleet.Released:
			if !p.saw(asked) || host.ReleasedAt.Sub(p.Seen[asked].At).Abs() > longestGap {
				return false, obstacle(missed)
			}
			t.note(releaseWhilePending, Differs, "The host was released while it was pending.")
			return true, nil
		case host.Readiness != fleet.Scrubbing || host.Operation() != "" || len(host.Instances) > 0:
			return false, nil
		}
		if err := t.intend(ctx, p); err != nil {
			return false, err
		}
		for result, err := range t.client.Allocator.Release(ctx, hosts, []fleet.HostID{t.Host}, "by "+string(t.ID), func(fleet.HostView, *capacity.Hold) bool { return true }) {
			switch {
			case result.Released:
				t.note(releaseWhilePending, Differs, "The host was released while it was pending.")
			case result.Refusal != nil && result.Refusal.Kind != fleet.Forbidden && result.Refusal.Code != "Client.HostMinAllocationPeriodUnexpired":
				t.note(releaseWhilePending, Holds, "%s.", result.Refusal)
			default:
				return false, err
			}
		}
		return true, nil
	})
}

// releaseHost waits for the first day and the scrub only after a self-test that ran to its end.
func (t *Test) releaseHost(ctx context.Context) error {
	request := client.Release{Hosts: []fleet.HostID{t.Host}, Wait: t.Stopped == nil, Timing: fleet.LocalTiming}
	request.Timing.Timeout = fleet.Duration(t.timeout)
	if _, err := t.client.Release(ctx, request); err != nil {
		return err
	}
	t.say(string(t.Host) + " is released.")
	return nil
}
