package asg

import (
	"cmp"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
)

// An Observation is one reading of a group and what it stands on.
type Observation struct {
	Group fleet.Group
	// Health is read for every member, and Instances for those that InstancesToRead names.
	Health    map[fleet.InstanceID]fleet.Health
	Instances map[fleet.InstanceID]fleet.Instance
	Hosts     fleet.Hosts
	// Flagged are the instances that ask for a reset, or that an operation has. They are read only for a managed group.
	Flagged map[fleet.InstanceID]fleet.Instance
}

// NeedsHosts reports whether the hosts have to be read. They do not while a
// group that is at its size, and has nothing wrong with it, is only swapped.
func (r *Refresh) NeedsHosts(seen Observation) bool {
	owner, group := r.Overrides.Owner.Desired, seen.Group
	impaired := slices.ContainsFunc(group.Members, func(m fleet.Member) bool {
		return m.Counts() && cmp.Or(seen.Health[m.ID], fleet.Impaired) == fleet.Impaired
	})
	return r.Aim().OnHost() && (r.MovesHosts() || r.Overrides.Surging || group.Capacity() != owner || group.Desired != owner || impaired || len(group.Zones) > 1 && r.Tally.MovedMembers())
}

// InstancesToRead lists the instances that have to be read as well: members that are
// new or not running, and strangers on the group's hosts, which may be leaving.
func (r *Refresh) InstancesToRead(seen Observation) []fleet.InstanceID {
	var ids []fleet.InstanceID
	members := map[fleet.InstanceID]bool{}
	for _, member := range seen.Group.Members {
		members[member.ID] = true
		if member.Counts() && (seen.Health[member.ID] == "" || r.Away[member.ID] || !r.Known[member.ID] && r.Tasks[member.ID] == nil) {
			ids = append(ids, member.ID)
		}
	}
	for _, host := range seen.Hosts {
		if host.Readiness == fleet.Occupied && r.Hosts.Allows(host.Host) {
			ids = append(ids, slices.DeleteFunc(slices.Clone(host.Instances), func(id fleet.InstanceID) bool { return members[id] })...)
		}
	}
	return ids
}
