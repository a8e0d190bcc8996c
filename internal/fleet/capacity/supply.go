package capacity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

// Supply is the hosts that a refresh buys, and those that it leaves.
type Supply struct {
	// Wanted hosts are bought before anything else, and Later ones as the rollout reaches them.
	// It cannot do without Needed of them all, and the group keeps Lasting.
	Wanted  int `json:"wanted,omitempty"`
	Later   int `json:"later,omitempty"`
	Needed  int `json:"needed,omitempty"`
	Lasting int `json:"lasting,omitempty"`
	// Restocked counts the failed hosts that a purchase was tried for.
	Restocked int `json:"restocked,omitempty"`
	// Spare counts the hosts that can be launched on at once, bought ones included.
	Spare int `json:"spare,omitempty"`
	// Zones holds how many hosts the group has in each zone that may still have some to sell.
	Zones map[string]int `json:"zones,omitempty"`
	// SoldOut are the zones that have been taken out of Zones.
	SoldOut  map[string]int `json:"soldOut,omitempty"`
	Shortage Shortage       `json:"shortage,omitzero"`
	fleet.HostModel
	// Attempts counts orders, and Zone is the first choice of one that may have been placed.
	Attempts int            `json:"attempts,omitempty"`
	Zone     string         `json:"zone,omitempty"`
	Bought   []fleet.HostID `json:"bought,omitempty"`
	Joined   int            `json:"joined,omitempty"`
	// Old are the hosts that members were on at the start, and Idle those of them that are left empty.
	Old  []fleet.HostID `json:"old,omitempty"`
	Idle []fleet.HostID `json:"idle,omitempty"`
	// Released are those that were marked for release.
	Released []fleet.HostID `json:"released,omitempty"`
}

// Planned counts the hosts that are to be bought in all.
func (s Supply) Planned() int { return s.Wanted + s.Later }

// Reach wants as many of the planned hosts as it takes to launch some instances, and reports whether that is more than before.
func (s *Supply) Reach(launches int) (more bool) {
	hadReady := s.Spare - s.Planned()
	due := max(0, min(s.Later, launches-hadReady-s.Wanted))
	s.Wanted, s.Later = s.Wanted+due, s.Later-due
	return due > 0
}

// EmptiestFirst orders zones by how many hosts a group has in each, since it spreads evenly.
func EmptiestFirst(hosts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(hosts), func(a, b string) int { return cmp.Or(hosts[a]-hosts[b], cmp.Compare(a, b)) })
}

// Next is the order to place, if one is due. With mayBegin false, that is only one that may have been placed already.
func (s *Supply) Next(instanceType string, consent Consent, mayBegin bool) (order Order, due bool) {
	if s.Zone == "" && mayBegin && len(s.Bought) < s.Wanted && len(s.Zones) > 0 {
		s.Attempts, s.Zone = s.Attempts+1, EmptiestFirst(s.Zones)[0]
	}
	consent.Used = len(s.Bought)
	return Order{ID: OrderID(string(consent.Operation)+"-host", s.Attempts), Sources: Sources(instanceType, EmptiestFirst(s.Zones)), Model: s.HostModel, Consent: consent}, s.Zone != ""
}

// Record takes in what came of an order: the refusals that it met, and the host if it got one.
// It tells say of each, and returns the reason if the rollout cannot have the hosts that it needs.
func (s *Supply) Record(order Order, refusals []fleet.Refusal, host fleet.HostID, patience time.Duration, now time.Time, say func(string)) (failure *fleet.Error) {
	s.Zone = ""
	for i, refusal := range refusals {
		source := order.Sources[i]
		reason := AllocationFailure(&refusal, source.Type, []string{source.Zone})
		s.giveUpOn(source.Zone, refusal)
		switch {
		case len(s.Zones) > 0 || len(s.Bought) >= s.Needed:
			if s.Shortage.Since.IsZero() {
				say(reason.Message)
			}
		case s.Shortage.Outwait(refusal, patience, now, say):
			s.Zones, s.SoldOut = s.SoldOut, nil
		default:
			s.Idle = s.Bought
			return AdviseWaiting(reason, refusal, patience)
		}
	}
	if host != "" {
		zone := order.Sources[len(refusals)].Zone
		s.Bought = append(s.Bought, host)
		s.Zones[zone]++
		say(fmt.Sprintf("Allocated %s in %s; it is billed for at least 24 hours.", host, zone))
	}
	return nil
}

func (s *Supply) giveUpOn(zone string, refusal fleet.Refusal) {
	if s.SoldOut == nil {
		s.SoldOut = map[string]int{}
	}
	s.SoldOut[zone] = s.Zones[zone]
	if delete(s.Zones, zone); refusal.Kind != fleet.SoldOut {
		s.Zones = nil
	}
}
