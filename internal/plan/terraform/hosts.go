package terraform

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// A hostMap is what the whole plan does to hosts. Terraform orders only the changes
// that depend on each other, so one Mac's termination can meet any other's launch.
type hostMap struct {
	// leaving has the running Macs that are terminated, by host and by type.
	leaving, leavingType map[string][]*change[instance]
	// held has the address of the Mac that stays on a host, or that is the first to be launched there.
	held map[string]string
	// spare counts, by type, the hosts that the plan allocates for EC2 to choose from.
	spare map[string]int
	// told has the terminations that a finding accounts for.
	told map[*change[instance]]bool
}

func terminatesMac(c *change[instance]) bool {
	return c.does("delete") && fleet.IsMac(c.Before.Type) && c.Before.isUp()
}

func (r *reviewer) mapHosts() hostMap {
	m := hostMap{map[string][]*change[instance]{}, map[string][]*change[instance]{}, map[string]string{}, map[string]int{}, map[*change[instance]]bool{}}
	for _, c := range r.instances.all {
		switch old := c.Before; {
		case terminatesMac(c):
			if m.leaving[old.Host] = append(m.leaving[old.Host], c); !c.replaced() {
				m.leavingType[old.Type] = append(m.leavingType[old.Type], c)
			}
		case fleet.IsMac(old.Type) && old.isUp() && old.Host != "":
			m.held[old.Host] = c.Address
		}
	}
	for _, c := range r.macs.all {
		if !c.does("delete") && c.Before.Host != "" && !c.unknown("host_id") {
			m.held[c.Before.Host] = c.Address
		}
	}
	for _, c := range r.hosts.all {
		if c.does("create") && c.After.AutoPlacement == "on" {
			m.spare[c.After.takes()]++
		}
	}
	return m
}

// predecessor is the Mac whose termination will have scrubbed the host that an arrival needs, if any.
func (m hostMap) predecessor(a arrival) *change[instance] {
	switch {
	case a.host != "" && len(m.leaving[a.host]) > 0:
		return m.leaving[a.host][0]
	case a.host != "" || a.newHost || a.unresolved || a.createsFirst():
		return nil
	case m.spare[a.instanceType] > 0:
		m.spare[a.instanceType]--
		return nil
	case terminatesMac(a.change) && a.Before.Type == a.instanceType:
		return a.change
	case len(m.leavingType[a.instanceType]) > 0:
		old := m.leavingType[a.instanceType][0]
		m.leavingType[a.instanceType] = m.leavingType[a.instanceType][1:]
		return old
	}
	return nil
}

func (r *reviewer) reviewHosts(ctx context.Context, arrivals []arrival) {
	m := r.mapHosts()
	r.reviewReleases(m)
	for _, a := range arrivals {
		goesDown := terminatesMac(a.change) && !a.createsFirst()
		if a.unresolved {
			r.unchecked(a.header, "whether its host is free was not checked, because the plan does not show which host that is")
		}
		switch old, holder := m.predecessor(a), m.held[a.host]; {
		case holder != "":
			r.found(a.header, Scrub, goesDown, fmt.Sprintf("It is launched on %s, which %s holds, and will fail. A host takes one Mac.", a.host, holder), "Give it another host_id.")
		case old != nil:
			r.reviewScrub(ctx, old, a)
			m.told[old] = true
		case goesDown:
			r.reviewReplacement(a)
		}
		// A Mac that is created first has a successor by the time that it goes.
		if m.told[a.change] = true; a.host != "" && m.held[a.host] == "" {
			m.held[a.host] = a.Address
		}
	}
	for _, c := range r.instances.all {
		if terminatesMac(c) && !m.told[c] && !c.createsFirst() {
			r.found(c.header, Terminate, true, fmt.Sprintf("%s is terminated, with any build that it is running, and %s is then scrubbed for up to %s.", c.Before.ID, cmp.Or(c.Before.Host, "its host"), scrubTime(c.Before.Type)),
				"If only its address has changed, add a moved block. Otherwise let its builds finish first.")
		}
	}
}

func (r *reviewer) reviewScrub(ctx context.Context, old *change[instance], a arrival) {
	host, scrub := cmp.Or(old.Before.Host, "its host"), scrubTime(old.Before.Type)
	swap := r.swapAdvice(ctx, old, a)
	wait := "To wait for the scrub, make it a macwarden_instance. Or make it depend on a gate module, and replace the gate with it or set its every_apply."
	if !old.replaced() {
		wait = fmt.Sprintf("If it is %s under a new address, add a moved block, and nothing is replaced. %s", old.Address, wait)
	}
	switch {
	case old == a.change && a.createsFirst():
		r.found(a.header, Scrub, false, fmt.Sprintf("With create_before_destroy the new instance is launched while %s still holds %s, and will fail.", old.Before.ID, host),
			"Give it another host_id, or drop create_before_destroy. "+swap+wait)
	case r.gated(a.header, old.Before.Host):
		r.found(a.header, Gated, true, fmt.Sprintf("The apply will wait, with no Mac in service, while %s is scrubbed for up to %s.", host, scrub),
			swap+"With a second host and create_before_destroy, nothing waits for a scrub.")
	default:
		unless := ""
		if a.host == "" {
			unless = " unless another host is ready"
		}
		r.found(a.header, Scrub, true, fmt.Sprintf("Terminating %s has %s scrubbed for up to %s. The new instance is launched at once, and will fail with InvalidHostState or InsufficientCapacityOnHost%s.",
			old.Before.ID, host, scrub, unless), swap+wait)
	}
}

// reviewReplacement is for a Mac that is destroyed first, and whose successor is not known to meet a scrub.
func (r *reviewer) reviewReplacement(a arrival) {
	alternative := "With create_before_destroy, the new Mac is launched first."
	if len(a.changed("ami")) == 0 {
		host := "HOST"
		if !a.newHost {
			host = cmp.Or(a.host, host)
		}
		move := advice.New("%s %s", advice.On(advice.Relaunch, a.Before.ID), advice.Host.To(host))
		if a.instanceType != a.Before.Type {
			move = advice.New("%s %s", move, advice.Type.To(a.instanceType))
		}
		alternative = r.word(advice.New("To keep its id and its disks, move it before you plan again: %s %s. %s", move, advice.Strategy.To(fleet.Move), alternative))
	}
	r.found(a.header, Replace, true, fmt.Sprintf("%s is terminated first, with its root disk and any build that it is running. No Mac serves until its successor has booted.", a.Before.ID), alternative)
}

// gated needs the gate to run in this apply, and before the launch.
func (r *reviewer) gated(h header, host string) bool {
	return host != "" && slices.ContainsFunc(r.notes.all, func(n *change[note]) bool {
		return n.does("create") && n.After.input().Gate == host && r.dependsOn(h, n.header)
	})
}

// reviewReleases finds the hosts that are not empty and idle when they are to go (H10).
func (r *reviewer) reviewReleases(m hostMap) {
	for _, c := range r.hosts.all {
		if c.does("create") {
			r.placeHost(c)
		}
		later := r.word(advice.New("Take the host out of the state with a removed block, and let it go once it is empty with: %s %s", advice.On(advice.ReleaseHosts, c.Before.ID), advice.WhenAllowed))
		switch holder := m.held[c.Before.ID]; {
		case !c.does("delete") || c.Before.ID == "":
		case holder != "":
			r.found(c.header, Release, false, fmt.Sprintf("%s still runs on %s, so the release will fail.", holder, c.Before.ID), later)
		case len(m.leaving[c.Before.ID]) > 0:
			r.found(c.header, Release, false, fmt.Sprintf("%s is released as its scrub begins, which AWS may refuse. It does refuse a host that is under 24 hours old.", c.Before.ID), later)
		}
	}
}
