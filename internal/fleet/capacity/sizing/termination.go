package sizing

import (
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

// A ScaleIn is what Auto Scaling sends a termination policy (G17).
type ScaleIn struct {
	CapacityToTerminate []struct {
		AvailabilityZone string
		Capacity         int
	}
	Instances []Candidate
}

// A Candidate is a member that Auto Scaling suggests.
type Candidate struct {
	AvailabilityZone string
	ID               fleet.InstanceID `json:"InstanceId"`
}

// OnOldestHosts picks as many members of each zone as it is to lose. The oldest hosts are those that can be released soonest.
func (s ScaleIn) OnOldestHosts(hosts []fleet.Host) []fleet.InstanceID {
	allocated := map[fleet.InstanceID]time.Time{}
	for _, host := range hosts {
		for _, id := range host.Instances {
			allocated[id] = host.Allocated
		}
	}
	quota, chosen := map[string]int{}, []fleet.InstanceID{}
	for _, zone := range s.CapacityToTerminate {
		quota[zone.AvailabilityZone] += zone.Capacity
	}
	for _, member := range slices.SortedStableFunc(slices.Values(s.Instances), func(a, b Candidate) int { return allocated[a.ID].Compare(allocated[b.ID]) }) {
		if quota[member.AvailabilityZone]--; quota[member.AvailabilityZone] >= 0 {
			chosen = append(chosen, member.ID)
		}
	}
	return chosen
}
