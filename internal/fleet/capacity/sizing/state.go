package sizing

import (
	"maps"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
)

// A State is what the stack remembers of a group from one minute to the next. A host counts
// towards MaxHosts from the moment that its order is stored here, whatever EC2 lists.
type State struct {
	// Order may have been placed. No other is, until it is known what came of it.
	Order *capacity.Order `json:"order,omitempty"`
	// Bought are the hosts of the last 24 hours, in which none can be released.
	Bought []Purchase `json:"bought,omitempty"`
	// LastMacs has the member that was last seen on each host. Reads disagree while one leaves, and its host still counts.
	// A host that has failed stays here for as long as EC2 lists it, so that its pool's budget does not replace it too.
	LastMacs map[fleet.HostID]fleet.InstanceID `json:"lastMacs,omitempty"`
	// Refusal is AWS's answer to the last order, if that bought nothing. It is asked again at NextTry.
	Refusal string    `json:"refusal,omitempty"`
	NextTry time.Time `json:"nextTry,omitzero"`
	// Resized is when the desired size was last written.
	Resized time.Time `json:"resized,omitzero"`
	Peaks   Peaks     `json:"peaks,omitzero"`
}

// A Purchase is a host that was bought for the group.
type Purchase struct {
	Host fleet.HostID `json:"hostId"`
	Zone string       `json:"zone"`
	At   time.Time    `json:"at"`
}

// Settle takes in what came of the Order: the refusals that it met, and the host if it got one.
func (s *State) Settle(host fleet.HostID, refusals []fleet.Refusal, now time.Time) {
	order := *s.Order
	if s.Order, s.Refusal, s.NextTry = nil, "", (time.Time{}); host != "" {
		s.Bought = append(s.Bought, Purchase{host, order.Sources[len(refusals)].Zone, now})
		return
	}
	var zones []string
	for _, source := range order.Sources[:len(refusals)] {
		zones = append(zones, source.Zone)
	}
	// The watcher's minutes are not exact.
	s.Refusal, s.NextTry = capacity.AllocationFailure(&refusals[len(refusals)-1], order.Sources[0].Type, zones).Message, now.Add(capacity.RetryEvery-fleet.StaleFor)
}

// Update notes where the members are, and drops the hosts that have gone or that EC2's own list now accounts for.
func (s *State) Update(hosts fleet.Hosts, members map[fleet.InstanceID]fleet.Instance, now time.Time) {
	s.Bought = slices.DeleteFunc(s.Bought, func(p Purchase) bool {
		host, _ := hosts.Find(p.Host)
		return now.Sub(p.At) >= fleet.MinimumAllocation || host.Readiness == fleet.Released
	})
	last := map[fleet.HostID]fleet.InstanceID{}
	for _, host := range hosts {
		if mac := s.LastMacs[host.ID]; mac != "" && (host.Readiness != fleet.Released || host.Failed()) && (len(host.Instances) == 0 || slices.Contains(host.Instances, mac)) {
			last[host.ID] = mac
		}
	}
	for _, id := range slices.Sorted(maps.Keys(members)) {
		if member := members[id]; member.State.Up() && member.Placement.Host != "" {
			last[member.Placement.Host] = id
		}
	}
	s.LastMacs = last
}
