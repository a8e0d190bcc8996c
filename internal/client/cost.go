package client

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/usage"
	"github.com/macwarden/macwarden/internal/steps/roots"
)

// hoursPerMonth is what AWS divides a monthly price by.
const hoursPerMonth = 730

// A Cost is a bill for the hosts, with the kept roots and what to do about it.
type Cost struct {
	Region string `json:"region"`
	usage.Bill
	Roots RootCost `json:"keptRoots"`
	// Advice is about the largest waste. It is empty if none is known.
	Advice string `json:"advice,omitempty"`
}

// RootCost is of the roots that are kept now. Nothing tells of those that have been deleted.
type RootCost struct {
	Count int   `json:"count"`
	GiB   int32 `json:"sizeGiB"`
	// USD is for the period, and PerMonth from now on.
	USD      float64 `json:"usd"`
	PerMonth float64 `json:"usdPerMonth"`
}

// Cost adds up a period that begins at midnight in UTC.
func (c *Client) Cost(ctx context.Context, period usage.Span) (Cost, error) {
	from, err := c.costSources(ctx)
	if err != nil {
		return Cost{}, err
	}
	kept, _, err := c.Roots(ctx, RootChoice{})
	if err != nil {
		return Cost{}, err
	}
	cost := Cost{Region: c.Cloud.Region, Bill: usage.Of(period, from), Roots: costOfRoots(kept, period)}
	if !c.Deployed() {
		cost.Limits = append(cost.Limits, "Only the deployed stack keeps that history. To have it from now on, run: "+c.env.Word(advice.Deploy.Advice()))
	}
	cost.Advice = c.env.Word(cost.largestWaste(from.Hosts, c.Clock.Now()))
	return cost, nil
}

func (c *Client) costSources(ctx context.Context) (from usage.Sources, err error) {
	prices := c.Prices()
	from.Days, from.Price = map[string]usage.Day{}, func(instanceType string) float64 { return prices.Host(ctx, instanceType) }
	if from.Hosts, err = c.Watcher.View(ctx, 0); err != nil {
		return from, err
	}
	if from.Groups, err = c.Cloud.Groups(ctx, false); err != nil {
		return from, err
	}
	days, err := c.Store.Usage.List(ctx)
	if err != nil {
		return from, err
	}
	for _, row := range days {
		from.Days[row.Key] = row.Value
	}
	ledger, err := c.Store.Ledger.List(ctx)
	for _, row := range ledger {
		// A state folder has the ledger of every Region.
		if entry := row.Value; entry.Release || len(entry.Sources) > len(entry.Refusals) && strings.HasPrefix(entry.Sources[0].Zone, c.Cloud.Region) {
			from.Ledger = append(from.Ledger, entry)
		}
	}
	return from, err
}

func costOfRoots(kept []roots.Root, period usage.Span) (cost RootCost) {
	for _, root := range kept {
		hours := max(0, period.Until.Sub(fleet.Later(period.From, root.KeptSince)).Hours())
		cost = RootCost{cost.Count + 1, cost.GiB + root.GiB, cost.USD + root.CostPerMonth*hours/hoursPerMonth, cost.PerMonth + root.CostPerMonth}
	}
	cost.USD, cost.PerMonth = math.Round(cost.USD*100)/100, math.Round(cost.PerMonth*100)/100
	return cost
}

// largestWaste goes by dollars, or by hours where there is no price.
func (c Cost) largestWaste(hosts fleet.Hosts, now time.Time) advice.Text {
	idle := hosts.Where(func(h fleet.HostView) bool { return h.Mac() && h.Idle() && !now.Before(h.ReleasableAt()) }).IDs()
	release := advice.New("No such host is empty now.")
	if len(idle) > 0 {
		release = advice.New("%s can be released now, for example with: %s", fleet.Count(len(idle), "host"), advice.On(advice.ReleaseHosts, idle[0]))
	}
	most, text := 0.0, advice.Text{}
	if c.Roots.USD > 0 {
		most, text = c.Roots.USD, advice.New("The largest waste is %s, at $%.2f a month. See which can go with: %s", fleet.Count(c.Roots.Count, "kept root"), c.Roots.PerMonth, advice.ListRoots)
	}
	for _, line := range c.Lines {
		weight, whose := cmp.Or(line.USD, &line.Hours), ownerOf(line.Key)
		if weight.Empty > most && line.Hours.Empty >= 1 {
			most, text = weight.Empty, advice.New("The largest waste is %.0f hours of empty %s. %s", line.Hours.Empty, whose, release)
		}
		if weight.Held > most && line.Hours.Held >= 1 {
			most, text = weight.Held, advice.New("The largest waste is %.0f hours of %s that only the 24-hour minimum kept. Each was bought for a short need. "+
				"A lower maxHosts, or fewer new hosts in a rollout, trades that for waiting; %s shows how much.", line.Hours.Held, whose, advice.On(advice.PlanCapacity, cmp.Or(line.Group, "GROUP")))
		}
	}
	if len(idle) > 0 && !slices.ContainsFunc(c.Lines, func(l usage.Line) bool { return l.Hours.Empty >= 1 }) && c.Total.Hours.Unknown > 0 {
		return advice.New("An empty host is billed like a busy one. %s", release)
	}
	return text
}

func ownerOf(key usage.Key) string {
	switch {
	case key.Group != "":
		return fmt.Sprintf("%s hosts of the group %q", key.Type, key.Group)
	case key.Pool != "":
		return fmt.Sprintf("%s hosts of the pool %q", key.Type, key.Pool)
	}
	return key.Type + " hosts"
}
