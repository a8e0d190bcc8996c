// Package capacity holds the rules for buying and releasing hosts: on whose
// consent one may be bought, and what keeps one from being released.
package capacity

import (
	"fmt"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

// BillFor names the hosts that an operation has bought.
func BillFor(hosts []fleet.HostID) string {
	if len(hosts) == 0 {
		return ""
	}
	return fmt.Sprintf("It allocated %s (%s), billed for at least 24 hours.", fleet.Count(len(hosts), "host"), fleet.List(hosts))
}

// A Purchase is an operation's consent to allocate hosts, and its use of it.
type Purchase struct {
	Consent int `json:"consent,omitempty"`
	// Zones offer the type, best first; Tried of them were sold out.
	Zones []string `json:"zones,omitempty"`
	Tried int      `json:"tried,omitempty"`
	fleet.HostModel
	// Token is the id of an order that may have been placed.
	Token  string         `json:"token,omitempty"`
	Bought []fleet.HostID `json:"bought,omitempty"`
	// Granted is a host that came from a pool's budget rather than from consent.
	Granted fleet.HostID `json:"granted,omitempty"`
	At      time.Time    `json:"at,omitzero"`
	// Optional is set when the job can do without the host, only more slowly.
	Optional bool `json:"optional,omitempty"`
	// Refused is set once every zone has said no.
	Refused  bool     `json:"refused,omitempty"`
	Shortage Shortage `json:"shortage,omitzero"`
}

// Allowed reports whether another host may be bought.
func (p Purchase) Allowed() bool { return len(p.Bought) < p.Consent && len(p.Zones) > 0 }

// Last is the host that was added last, if any.
func (p Purchase) Last() fleet.HostID {
	if p.Granted != "" || len(p.Bought) == 0 {
		return p.Granted
	}
	return p.Bought[len(p.Bought)-1]
}

// AllocationFailure explains why a host could not be allocated.
func AllocationFailure(refusal *fleet.Refusal, instanceType string, zones []string) *fleet.Error {
	switch refusal.Kind {
	case fleet.SoldOut:
		return fleet.Errorf(fleet.NoCapacity, "AWS has no %s host to allocate in %s just now (%s). Try again later, or with another type or zone.", instanceType, fleet.List(zones), refusal.Code)
	case fleet.OverQuota:
		return fleet.Errorf(fleet.NoCapacity, "The account's quota of %s hosts in this Region is used up (%s). It is often 0 at first, and a released host counts for some minutes more. "+
			"Ask for a higher \"Running Dedicated %s Hosts\" in Service Quotas.", instanceType, refusal.Code, fleet.Family(instanceType))
	default:
		return refusal.Failure(fleet.NoCapacity, fmt.Sprintf("A %s host could not be allocated in %s", instanceType, fleet.List(zones)))
	}
}
