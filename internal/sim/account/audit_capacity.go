package account

import (
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

const capacityTag = "macwarden:capacity"

// A Policy is what a group's owner has left to the stack under the key capacity.
type Policy struct {
	MaxHosts, Min int
	// Follow keeps the group's size its owner's.
	Follow bool

	// hosts are those that the group had when it got the policy.
	hosts map[*host]bool
}

// SetPolicy tells the audit the capacity policy of a group, if there is one of that name.
func (a *Account) SetPolicy(groupName string, policy Policy) {
	if g := a.groupByName[groupName]; g != nil {
		g.owner.policy, policy.hosts = &policy, map[*host]bool{}
		for _, m := range g.members {
			policy.hosts[m.instance.host] = true
		}
	}
}

// auditHoldings is called when a host has been allocated for a group with a policy.
func (a *Account) auditHoldings(g *group, bought *host) {
	held := 0
	for _, h := range a.hosts {
		hasMember := h.occupant != nil && h.occupant.member != nil && h.occupant.member.group == g
		if h.released.IsZero() && h.state != types.AllocationStatePermanentFailure && (h.tags[capacityTag] == g.id || g.owner.policy.hosts[h] || hasMember) {
			held++
		}
	}
	if held > g.owner.policy.MaxHosts {
		a.violatef("The host %s gave the group %s %d hosts, beyond its maxHosts of %d.", bought.id, g.id, held, g.owner.policy.MaxHosts)
	}
}

// sizedByPolicy reports whether the stack decides the group's size for its owner.
func (g *group) sizedByPolicy() bool { return g.owner.policy != nil && !g.owner.policy.Follow }

// noteSizing makes a change of size the owner's own if the policy made it. A refresh, which has another role, still has to give back what it changes.
func (a *Account) noteSizing(g *group, call *wire.Call, before GroupSize) {
	if role := call.Caller.Role; g.sizedByPolicy() && g.size != before && (role == "watcher" || role == "relaunch-steps") {
		g.owner.noteResize(before, g.size, true, a.time.Now())
	}
}
