package fleet

import (
	"slices"
	"time"
)

// A HostChoice says which hosts an operation may use. It is a rule rather than
// a list, so that a host added to the pool during a wait is used.
type HostChoice struct {
	// Type and Zones narrow the choice, where they are set.
	Type  string   `json:"type,omitempty"`
	Zones []string `json:"zones,omitempty"`
	// Listed hosts are allowed, as are those of Pool.
	Listed []HostID `json:"listed,omitempty"`
	Pool   string   `json:"pool,omitempty"`
	// AutoPlacement allows the hosts that EC2 itself would choose from.
	AutoPlacement bool     `json:"autoPlacement,omitempty"`
	Avoid         []HostID `json:"avoid,omitempty"`
	// ManagedOnly keeps the deployed stack to hosts that it may change.
	ManagedOnly bool `json:"managedOnly,omitempty"`
}

// Allows reports whether the host may be used, whatever its readiness.
func (c HostChoice) Allows(host Host) bool {
	switch {
	case c.Type != "" && !host.Takes(c.Type),
		len(c.Zones) > 0 && !slices.Contains(c.Zones, host.Zone),
		slices.Contains(c.Avoid, host.ID):
		return false
	case slices.Contains(c.Listed, host.ID):
		return true
	case host.InResourceGroup, c.ManagedOnly && !host.Tags.Managed():
		// A resource group's hosts can be reached only through it (G1).
		return false
	}
	return c.Pool != "" && host.Pool() == c.Pool || c.AutoPlacement && host.AutoPlacement
}

// Among returns the allowed hosts that no other operation is counting on.
func (c HostChoice) Among(hosts Hosts, operation OperationID) Hosts {
	return hosts.Where(func(h HostView) bool {
		return c.Allows(h.Host) && (h.ClaimedBy == "" || h.ClaimedBy == operation)
	})
}

// A Waiter is an operation that sleeps until a host changes in a way that matters to it.
type Waiter struct {
	Operation OperationID `json:"operationId"`
	Choice    HostChoice  `json:"choice"`
	// IgnoreClaims is set by those who only watch, and launch nothing.
	IgnoreClaims bool `json:"ignoreClaims,omitempty"`
	// Watching are the allowed hosts as it fell asleep.
	Watching []HostID `json:"watching,omitempty"`
	// Usable and Lost are the hosts that it already knew to be so.
	Usable []HostID `json:"usable,omitempty"`
	Lost   []HostID `json:"lost,omitempty"`
	// Taken are the hosts that it already knew to be occupied.
	Taken []HostID `json:"taken,omitempty"`
	// Gate is set if it waits for approval at that gate of a rollout, and for no host. Any of its Alarms wakes it too.
	Gate   int      `json:"gate,omitempty"`
	Alarms []string `json:"alarms,omitempty"`
	// Token completes the sleeping task.
	Token string `json:"token,omitempty"`
}

// Knowing returns the waiter with the present state of its hosts noted.
func (w Waiter) Knowing(hosts Hosts) *Waiter {
	mine := w.hosts(hosts)
	w.Watching = mine.IDs()
	w.Usable = mine.That(Ready, Settling).IDs()
	w.Lost = mine.That(Broken, Released).IDs()
	w.Taken = mine.That(Occupied).IDs()
	return &w
}

// Due reports whether the waiter has news.
func (w Waiter) Due(hosts Hosts) bool {
	return slices.ContainsFunc(w.hosts(hosts), func(h HostView) bool {
		taken := h.Readiness == Occupied && h.ClaimedBy == w.Operation && !slices.Contains(w.Taken, h.ID)
		return taken || w.isNews(h.ID, h.Readiness)
	})
}

// Concerns reports whether an event about a host is reason to wake the waiter.
func (w Waiter) Concerns(host HostID, readiness Readiness) bool {
	return slices.Contains(w.Watching, host) && w.isNews(host, readiness)
}

func (w Waiter) isNews(host HostID, readiness Readiness) bool {
	if readiness.Lost() {
		return !slices.Contains(w.Lost, host)
	}
	return (readiness == Ready || readiness == Settling) && !slices.Contains(w.Usable, host)
}

func (w Waiter) hosts(hosts Hosts) Hosts {
	if w.Gate > 0 {
		return nil
	}
	if w.IgnoreClaims {
		return hosts.Where(func(h HostView) bool { return w.Choice.Allows(h.Host) })
	}
	return w.Choice.Among(hosts, w.Operation)
}

// LongestSleep bounds a sleep on the watcher, in case that has fallen silent.
const LongestSleep = time.Hour

// ZonesOr are the allowed zones or, if the choice names none, just zone.
func (c HostChoice) ZonesOr(zone string) []string {
	if len(c.Zones) == 0 {
		return []string{zone}
	}
	return c.Zones
}
