package allocator

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
)

// A Request asks for hosts outside any operation.
type Request struct {
	// ID is new for each request.
	ID fleet.OperationID
	// Types are in order of preference; a later one is tried once the earlier are not to be had.
	Types []string
	// Zones limits the request, by name or id.
	Zones         []string
	Count         int
	Tags          fleet.Tags
	AutoPlacement bool
	ResourceGroup string
	// WaitForCapacity is how long to go on trying while every source is sold out.
	WaitForCapacity time.Duration
}

// A Bought is a host that was allocated.
type Bought struct {
	Host fleet.HostID `json:"hostId"`
	Type string       `json:"instanceType"`
	Zone string       `json:"zone"`
}

// Fill buys what a request asks for, one host at a time, so that a zone's last few
// are not missed. It returns what it got, even with an error.
func (a *Allocator) Fill(ctx context.Context, request Request, sources []capacity.Source, say func(string)) ([]Bought, error) {
	f := filling{Allocator: a, request: request, say: say}
	for {
		had := len(f.bought)
		soldOut, err := f.round(ctx, sources)
		if err == nil {
			err = a.deliver(ctx, f.bought[had:], request.ResourceGroup)
		}
		if err != nil || len(f.bought) == request.Count {
			return f.bought, err
		}
		if sources = soldOut; !f.shortage.Outwait(f.soldOut, request.WaitForCapacity, a.Clock.Now(), say) {
			break
		}
		if err := a.Clock.Sleep(ctx, f.shortage.NextTry.Sub(a.Clock.Now())); err != nil {
			return f.bought, err
		}
	}
	short := fleet.Errorf(fleet.NoCapacity, "%d of %s could be allocated.", len(f.bought), fleet.Count(request.Count, "host"))
	for _, reason := range f.reasons {
		short = short.Then("%s", reason)
	}
	return f.bought, capacity.AdviseWaiting(short, f.soldOut, request.WaitForCapacity)
}

// A filling is a request that is under way.
type filling struct {
	*Allocator
	request  Request
	say      func(string)
	orders   int
	bought   []Bought
	shortage capacity.Shortage
	// reasons are those of the last round, and soldOut is one of its refusals of that kind.
	reasons []*fleet.Error
	soldOut fleet.Refusal
}

// round buys until the request is filled or each source has refused. It returns the sources that were sold out.
func (f *filling) round(ctx context.Context, sources []capacity.Source) (soldOut []capacity.Source, _ error) {
	model := fleet.HostModel{HostSettings: fleet.HostSettings{AutoPlacement: f.request.AutoPlacement}, Tags: f.request.Tags}
	for f.reasons, f.soldOut = nil, (fleet.Refusal{}); len(f.bought) < f.request.Count && len(sources) > 0; {
		f.orders++
		outcome, err := f.Buy(ctx, capacity.Order{
			ID: capacity.OrderID(string(f.request.ID)+"-host", f.orders), Sources: sources, Model: model,
			Why: "on request", Consent: capacity.Consent{Limit: f.request.Count, Used: len(f.bought)},
		})
		for _, refusal := range outcome.Refusals {
			refused := sources[0]
			reason := capacity.AllocationFailure(&refusal, refused.Type, []string{refused.Zone})
			switch refusal.Kind {
			case fleet.Forbidden:
				return nil, reason
			case fleet.SoldOut:
				soldOut, f.soldOut = append(soldOut, refused), refusal
			}
			if f.reasons = append(f.reasons, reason); f.shortage.Since.IsZero() {
				f.say(reason.Message)
			}
			sources = slices.DeleteFunc(slices.Clone(sources[1:]), func(s capacity.Source) bool { return refusal.Kind == fleet.OverQuota && s.Type == refused.Type })
		}
		if outcome.ID != "" {
			f.bought = append(f.bought, Bought{Host: fleet.HostID(outcome.ID), Type: sources[0].Type, Zone: sources[0].Zone})
			f.say(fmt.Sprintf("Allocated %s, a %s host in %s.", outcome.ID, sources[0].Type, sources[0].Zone))
		}
		if err != nil {
			return nil, err
		}
	}
	return soldOut, nil
}

// deliver waits until new hosts are listed (I3), so that the next command finds
// them, and adds them to a resource group.
func (a *Allocator) deliver(ctx context.Context, bought []Bought, group string) error {
	for deadline := a.Clock.Now().Add(time.Minute); len(bought) > 0; {
		hosts, err := a.Watcher.View(ctx, 0)
		if err != nil {
			return err
		}
		if _, listed := hosts.Find(bought[len(bought)-1].Host); listed || a.Clock.Now().After(deadline) {
			break
		}
		if err := a.Clock.Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
	if group == "" {
		return nil
	}
	for i, deadline := 0, a.Clock.Now().Add(2*time.Minute); i < len(bought); {
		outcome, err := a.Cloud.Perform(ctx, action.JoinResourceGroup{Group: group, Host: bought[i].Host})
		switch refusal := outcome.Refusal; {
		case err != nil:
			return err
		case refusal == nil, refusal.Code == fleet.CodePending: // Nothing counts on a host until its resource group lists it as joined.
			i++
		case refusal.Kind == fleet.Forbidden || a.Clock.Now().After(deadline):
			return refusal.Failure(fleet.Failed, fmt.Sprintf("%s is allocated, but could not be added to %s", bought[i].Host, group))
		default:
			// Another service may hear of a new host later than EC2 does.
			if err := a.Clock.Sleep(ctx, 2*time.Second); err != nil {
				return err
			}
		}
	}
	return nil
}
