package events

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/fleet/capacity/sizing"
	"github.com/macwarden/macwarden/internal/steps/registry"
)

// buy stores each order before it places it. A sweep that overlaps this one fails to store its own.
func (s *sizer) buy(ctx context.Context, count int) (bought int, err error) {
	state := &s.row.Value
	if count == 0 || s.Clock.Now().Before(state.NextTry) {
		return 0, nil
	}
	if may, err := s.may(ctx, "buy", "allocate "+fleet.Count(count, "host")); !may {
		return 0, err
	}
	zones, err := s.zonesToBuyIn(ctx)
	for ; err == nil && len(zones) > 0 && bought < count && s.Clock.Now().Before(s.deadline); bought++ {
		state.Order = &capacity.Order{
			ID:      capacity.OrderID(string(registry.IDByHand("capacity/"+s.name, fmt.Sprint(s.Clock.Now().UnixNano()))), len(s.group.Hosts)),
			Sources: capacity.Sources(s.survey.Choice.Type, s.group.EmptiestZones(zones)), Model: s.survey.Model(s.group),
			Why: "for the capacity policy of the group " + s.name, Consent: capacity.Consent{Group: s.name, Limit: s.policy.MaxHosts, Used: len(s.group.Hosts)},
		}
		if err := s.Store.Capacities.Put(ctx, &s.row); err != nil {
			return bought, err
		}
		if err := s.finishOrder(ctx); err != nil || state.Refusal != "" {
			return bought, errors.Join(err, s.tellRefusal(ctx))
		}
		last := state.Bought[len(state.Bought)-1]
		s.group.Hosts = append(s.group.Hosts, sizing.Host{ID: last.Host, Zone: last.Zone, Allocated: last.At, Use: sizing.Coming})
	}
	return bought, err
}

func (s *sizer) tellRefusal(ctx context.Context) error {
	if s.row.Value.Refusal == "" {
		return nil
	}
	return s.tell(ctx, "refused", "could not get a host", s.row.Value.Refusal, "macwarden asks again every two minutes, for as long as the host is needed.")
}

// zonesToBuyIn is empty if the group's hosts are not ours to buy.
func (s *sizer) zonesToBuyIn(ctx context.Context) ([]string, error) {
	if name := s.placement.ResourceGroup; name != "" {
		if problem := s.Allow.ResourceGroup(name, true); problem != nil {
			return nil, problem
		}
		resourceGroup, err := s.Cloud.ResourceGroup(ctx, name)
		if err != nil {
			return nil, err
		}
		if resourceGroup.AutoAllocate {
			err = s.tell(ctx, "auto-allocate", "can exceed its maxHosts", fmt.Sprintf("Its host resource group %s has auto-allocate-host on, so AWS buys a host for any launch that finds none. Turn that off.", name))
			if err != nil || s.policy.Follow {
				return nil, err
			}
		}
	}
	offered, err := s.Cloud.Type(ctx, s.survey.Choice.Type)
	zones := slices.DeleteFunc(slices.Clone(s.survey.Group.Zones), func(zone string) bool { return !slices.Contains(offered.Zones, zone) })
	if err == nil && len(zones) == 0 {
		return nil, fleet.Errorf(fleet.NotOffered, "%s is not offered in %s, where the group %q is.", s.survey.Choice.Type, fleet.List(s.survey.Group.Zones), s.name)
	}
	return zones, err
}

// finishOrder finds out what came of the stored order, by placing it again if need be.
func (s *sizer) finishOrder(ctx context.Context) error {
	state := &s.row.Value
	if state.Order == nil {
		return nil
	}
	outcome, err := s.Allocator.Buy(ctx, *state.Order)
	if err != nil {
		return err
	}
	if state.Settle(fleet.HostID(outcome.ID), outcome.Refusals, s.Clock.Now()); outcome.ID != "" {
		s.gotHost = true
		s.Log.Info("allocated a host", "hostId", outcome.ID, "group", s.name)
	}
	return s.Store.Capacities.Put(ctx, &s.row)
}

// join adds the new hosts to the group's resource group. Another service may hear of a host later than EC2 does, so a refusal is left to the next sweep.
func (s *sizer) join(ctx context.Context) error {
	for _, host := range s.survey.ToJoin() {
		outcome, err := s.Cloud.Perform(ctx, action.JoinResourceGroup{Group: s.placement.ResourceGroup, Host: host})
		if view, _ := s.survey.Hosts.Find(host); outcome.Refusal != nil && s.Clock.Now().Sub(view.Allocated) > outcome.Refusal.JoinPatience()+fleet.SettingLag {
			return outcome.Refusal.Failure(fleet.Failed, fmt.Sprintf("%s is allocated, but could not be added to %s", host, s.placement.ResourceGroup))
		}
		if s.gotHost = s.gotHost || outcome.Refusal == nil; err != nil {
			return err
		}
	}
	return nil
}

func (s *sizer) release(ctx context.Context, ids []fleet.HostID) error {
	if len(ids) == 0 {
		return nil
	}
	if may, err := s.may(ctx, "release", "release "+fleet.List(ids)); !may {
		return err
	}
	unheld := func(_ fleet.HostView, hold *capacity.Hold) bool { return hold == nil }
	return s.releaseHosts(ctx, s.survey.Hosts, ids, "as the capacity policy of the group "+s.name+" could spare it", fmt.Sprintf("is not needed by the group %q", s.name), unheld)
}
