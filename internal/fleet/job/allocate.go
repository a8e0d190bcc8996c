package job

import (
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
)

func (r *reconciler) allocate() action.Decision {
	purchase := &r.Search.Purchase
	if r.Marks.Has("bought") {
		return r.adoptHost(purchase.Last())
	}
	if purchase.Token == "" {
		if r.windDown != nil {
			return r.suspend(r.windDown)
		}
		if !purchase.Allowed() {
			return r.next()
		}
		if next := purchase.Shortage.NextTry; r.now.Before(next) {
			return action.Decision{Wake: fleet.Earlier(next, r.poll().Wake)}
		}
		purchase.Token = r.token("host")
	}
	order := capacity.Order{
		ID: purchase.Token, Sources: capacity.Sources(r.Want.Type, purchase.Zones[purchase.Tried:]), Model: purchase.HostModel,
		Why: "for " + r.Subject(), Consent: capacity.Consent{Operation: r.Operation, Limit: purchase.Consent, Used: len(purchase.Bought)},
	}
	return action.Decision{Do: action.BuyHost{Order: order}, Then: func(outcome action.Outcome) {
		purchase.Token, purchase.Tried = "", purchase.Tried+len(outcome.Refusals)
		if outcome.Refusal == nil {
			host := fleet.HostID(outcome.ID)
			purchase.Bought, purchase.Granted, purchase.At = append(purchase.Bought, host), "", r.now
			r.Want.Hosts.Listed = append(r.Want.Hosts.Listed, host)
			r.say("Allocated %s in %s; it is billed for at least 24 hours.", host, purchase.Zones[purchase.Tried])
			r.Search.SpareReady, purchase.Shortage = true, capacity.Shortage{}
			r.mark("bought")
			return
		}
		reason := capacity.AllocationFailure(outcome.Refusal, r.Want.Type, purchase.Zones[:purchase.Tried])
		purchase.Tried = 0
		if patience := r.timing.WaitForCapacity.D(); !purchase.Optional {
			if !purchase.Shortage.Outwait(*outcome.Refusal, patience, r.now, func(text string) { r.say("%s", text) }) {
				r.suspend(capacity.AdviseWaiting(reason, *outcome.Refusal, patience))
			}
			return
		}
		purchase.Refused = true
		r.say("%s Waiting for an existing host instead.", reason.Message)
		r.next()
	}}
}

// adoptHost claims a new host, and adds it to the instance's resource group.
func (r *reconciler) adoptHost(host fleet.HostID) action.Decision {
	group := r.Old.Placement.ResourceGroup
	switch {
	case !r.Marks.Has("claimed"):
		return r.call("claimed", action.ClaimHost{Host: host}, func(*fleet.Refusal) { r.mark("claimed") })
	case group == "" || r.Marks.Has("joined"):
		return r.next()
	case !slices.Contains(r.seen.Hosts.IDs(), host) && r.recently("bought"), r.recently("join refused"):
		return r.lookSoon()
	}
	return r.call("joined", action.JoinResourceGroup{Group: group, Host: host}, func(refusal *fleet.Refusal) {
		if r.elapsed() < refusal.JoinPatience() {
			r.mark("join refused")
			return
		}
		r.suspend(refusal.Failure(fleet.Failed, fmt.Sprintf("%s could not be added to %s", host, group)))
	})
}
