package plan

import (
	"cmp"
	"context"
	"time"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/capacity/sizing"
	"github.com/macwarden/macwarden/internal/plan/replay"
)

// QueueHistory is how long CloudWatch keeps a value for each minute.
const QueueHistory = 15 * 24 * time.Hour

// A CapacityRequest asks what a group's builds would have cost.
type CapacityRequest struct {
	Group string
	// Jobs reads the builds, given the group's time zone. If it is nil, they are those of the last Period in CloudWatch.
	Jobs   func(*time.Location) (replay.Demand, error)
	Period time.Duration
}

// OfCapacity replays a group's builds against some policies.
func OfCapacity(ctx context.Context, c *client.Client, request CapacityRequest) (*replay.Comparison, error) {
	configured, err := c.Settings.Config(ctx)
	if err != nil {
		return nil, err
	}
	settings, hasPolicy := configured.Capacity[request.Group]
	zone, own := time.UTC, (*sizing.Policy)(nil)
	if hasPolicy {
		policy, err := settings.Policy(request.Group)
		if err != nil {
			return nil, fleet.Errorf(fleet.InvalidInput, "The capacity policy of the group %q has a mistake: %v", request.Group, err)
		}
		zone, own = policy.Zone, &policy
	}
	result := &replay.Comparison{Group: request.Group, Discount: configured.Prices.Discount(), Notes: []string{"These figures are simulated. AWS is taken always to have a host to sell, and to take its usual times."}}
	var demand replay.Demand
	switch {
	case request.Jobs != nil:
		demand, err = request.Jobs(zone)
	case settings.Queue == nil:
		err = fleet.Errorf(fleet.InvalidInput, "Nothing says where the queue of the group %q is. Name it under capacity.%s.queue in the configuration.", request.Group, request.Group).
			Try("Or give a CSV file of builds with %s.", advice.Jobs)
	default:
		demand, err = pastQueue(ctx, c, request, *settings.Queue, result)
	}
	if err != nil {
		return nil, err
	}
	group, err := c.Cloud.Group(ctx, request.Group)
	if err != nil {
		return nil, err
	}
	choice, _, err := c.Allocator.GroupHosts(ctx, group)
	if result.Type = choice.Type; err != nil || !fleet.IsMac(choice.Type) {
		return nil, cmp.Or(err, error(fleet.Errorf(fleet.InvalidInput, "The group %q launches no Macs on Dedicated Hosts.", request.Group)))
	}
	if result.Price = c.Prices().Host(ctx, choice.Type); result.Price == 0 {
		result.Notes = append(result.Notes, "The price of "+choice.Type+" is not known. Give it under prices.hosts in macwarden.yaml, or allow pricing:GetProducts.")
	}
	result.Compare(demand, own, fleet.UsualDurations(choice.Type))
	return result, nil
}

func pastQueue(ctx context.Context, c *client.Client, request CapacityRequest, queue config.Queue, result *replay.Comparison) (replay.Demand, error) {
	now := c.Clock.Now()
	series, err := c.Cloud.Metrics(ctx, queue.All(), time.Minute, now.Add(-request.Period), now)
	if err != nil {
		return replay.Demand{}, err
	}
	note, waiting := "The metrics do not tell waiting builds from running ones, so all count as running. That overstates the work.", []sizing.Sample(nil)
	if queue.Buildkite != nil {
		waiting = sizing.Sum(series[:1])
		note, series = "The builds are worked out from the queue's length, which does not show one that begins as another ends. A CSV file of builds is more exact.", series[1:]
	}
	running := sizing.Sum(series)
	demand, err := replay.FromQueue(waiting, running)
	if result.Notes = append(result.Notes, note); err != nil {
		return demand, fleet.Errorf(fleet.NotFound, "The queue of the group %q in the last %s cannot be replayed: %v. Check its names and dimensions.", request.Group, fleet.Span(request.Period), err)
	}
	return demand, nil
}
