package sizing

import (
	"cmp"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/fleet/override"
)

const (
	// soon is how near its end a scrub has to be for its host to be waited for. A new host is no quicker.
	soon = 20 * time.Minute
	// delivery is how long a new host may take to be listed, to be available, and to join its resource group.
	delivery = time.Hour
)

// A Survey is all that is read of a group and its hosts.
type Survey struct {
	Group fleet.Group
	// Choice says which hosts it launches on.
	Choice    fleet.HostChoice
	Hosts     fleet.Hosts
	Instances map[fleet.InstanceID]fleet.Instance
	// Retiring are the members that are being drained for good, and Busy those that another operation has.
	Retiring, Busy []fleet.InstanceID
	State          State
	// Scrub is how long one usually takes.
	Scrub time.Duration
}

// Settled reports whether the reads agree on where each member is.
func (s Survey) Settled() bool {
	return !slices.ContainsFunc(s.Group.Members, func(m fleet.Member) bool {
		instance, listed := s.Instances[m.ID]
		return m.Counts() && (!listed || instance.State.Up() && instance.Placement.Host == "")
	})
}

// Judge says what each host is to the group. Its hosts are those that were bought for it,
// those that its members are or last were on, and the empty ones that it could launch on and that were bought for no other group.
func (s Survey) Judge(queue Queue, now time.Time) Group {
	g := Group{Size: override.OwnersSize(s.Group), Queue: queue, Peaks: s.State.Peaks, Rollout: s.Group.Tags.Operation() != "", Undrains: s.Group.Tags.Has(fleet.TagUndrain)}
	members := map[fleet.HostID]fleet.Member{}
	for _, member := range s.Group.Members {
		// An instance that has stopped or gone still names the host that it has left.
		instance := s.Instances[member.ID]
		if host := instance.Placement.Host; instance.State != fleet.Stopped && instance.State != fleet.Terminated && (member.Present() || !members[host].Present()) {
			members[host] = member
		}
	}
	g.Elsewhere = s.Group.Capacity()
	for _, view := range s.Hosts {
		member, hasMember := members[view.ID]
		owner := view.Tags[fleet.TagCapacity]
		ours := owner == s.Group.Name || hasMember || s.State.LastMacs[view.ID] != "" && (owner == "" || len(view.Instances) > 0) || owner == "" && len(view.Instances) == 0 && s.Choice.Allows(view.Host)
		if !ours || view.Readiness == fleet.Released {
			continue
		}
		host := s.judge(view, member, now)
		if g.Hosts = append(g.Hosts, host); host.Mac != "" {
			g.Elsewhere--
		}
	}
	for _, bought := range s.State.Bought {
		if _, listed := s.Hosts.Find(bought.Host); !listed {
			g.Hosts = append(g.Hosts, Host{ID: bought.Host, Zone: bought.Zone, Allocated: bought.At, Use: Coming})
		}
	}
	return g
}

func (s Survey) judge(view fleet.HostView, member fleet.Member, now time.Time) Host {
	owner := cmp.Or(view.Tags[fleet.TagCapacity], s.Group.Name)
	host := Host{ID: view.ID, Zone: view.Zone, Allocated: view.Allocated, Stays: !view.Tags.Managed() || owner != s.Group.Name}
	isNew := now.Sub(view.Allocated) < delivery
	switch {
	case member.Counts():
		host.Use, host.Mac = Serving, member.ID
		host.Stays = host.Stays || member.Protected || !member.InService() || slices.Contains(s.Busy, member.ID)
		if slices.Contains(s.Retiring, member.ID) {
			host.Use = Retiring
		}
	case !member.Present() && slices.Contains(view.Instances, cmp.Or(member.ID, s.State.LastMacs[view.ID])):
		host.Use = Scrubbing
	case len(view.Instances) > 0 || view.Operation() != "" && view.Operation() != s.Group.Tags.Operation():
		host.Use = Taken
	case view.Readiness == fleet.Broken:
		// AWS lets a failed host go at any age.
		host.Use, host.Allocated = Useless, time.Time{}
	case view.Readiness == fleet.Scrubbing && !isNew && (view.ScrubBegan.IsZero() || view.ScrubBegan.Add(s.Scrub).Sub(now).Abs() > soon), !view.Emptied.IsZero() && view.Readiness == fleet.Settling:
		host.Use = Scrubbing
	case !s.Choice.Allows(view.Host) && (!isNew || !s.awaitsJoining(view)), view.Readiness == fleet.Unavailable && !isNew:
		host.Use = Useless
	case view.Readiness == fleet.Ready && s.Choice.Allows(view.Host):
		host.Use = Ready
	default:
		host.Use = Coming
	}
	return host
}

func (s Survey) awaitsJoining(view fleet.HostView) bool {
	return view.Tags[fleet.TagCapacity] == s.Group.Name && view.Takes(s.Choice.Type) && !s.Choice.AutoPlacement && !slices.Contains(s.Choice.Listed, view.ID) && !view.Readiness.Lost()
}

// ToJoin lists the hosts that were bought for the group, and that its resource group does not have yet.
func (s Survey) ToJoin() []fleet.HostID {
	return s.Hosts.Where(func(h fleet.HostView) bool { return s.awaitsJoining(h) && !h.InResourceGroup }).IDs()
}

// EmptiestZones orders some zones by how many usable hosts the group has in each.
func (g Group) EmptiestZones(zones []string) []string {
	hosts := map[string]int{}
	for _, zone := range zones {
		hosts[zone] = len(slices.DeleteFunc(g.hostsThat(Serving, Ready, Coming), func(h Host) bool { return h.Zone != zone }))
	}
	return capacity.EmptiestFirst(hosts)
}

// Model is what a new host gets: what the group's others have in common.
func (s Survey) Model(g Group) fleet.HostModel {
	model := s.Hosts.Where(func(h fleet.HostView) bool {
		return slices.ContainsFunc(g.Hosts, func(own Host) bool { return own.ID == h.ID })
	}).Model()
	model.AutoPlacement, model.Tags = s.Choice.AutoPlacement, model.Tags.With(fleet.TagManaged, "true").With(fleet.TagCapacity, s.Group.Name)
	if pool := s.Group.Tags[fleet.TagPool]; pool != "" {
		model.Tags[fleet.TagPool] = pool
	}
	return model
}

// NewDesired is the size to write, if there is one. It is lowered only past places that have no
// member, and only while no launch can be under way: Auto Scaling would end a Mac with no drain.
func (s Survey) NewDesired(g Group, d Decision, now time.Time) (desired int, changes bool) {
	if d.Desired > max(s.Group.Desired, g.Size.Desired) {
		return min(d.Desired, s.Group.Max), s.Group.Max > s.Group.Desired
	}
	desired = max(d.Desired, s.Group.Capacity())
	atRest := !g.Rollout && g.Size == s.Group.Size && len(g.hostsThat(Ready, Coming, Taken)) == 0 && now.Sub(s.State.Resized) > fleet.SettingLag
	return desired, atRest && desired < s.Group.Desired
}
