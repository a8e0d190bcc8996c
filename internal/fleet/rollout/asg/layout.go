package asg

import (
	"maps"
	"math"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
	"github.com/macwarden/macwarden/internal/fleet/rollout/zones"
)

// A layout is a group sorted for one round of decisions.
type layout struct {
	desired, floor, ceiling int
	gate                    rollout.Gate
	// canaries is how many may yet be launched with the target, while that is contained.
	canaries int
	// roomToLoad is how many more may be given a root at the InitRate.
	roomToLoad int
	// freesHost is set if one of the replacements is on a host that its successor could use.
	freesHost bool
	// counted are the members that are capacity, and serving those of them in service.
	counted, serving int
	// swaps, replacements and surplus are the members that may be begun, in order.
	swaps, replacements, surplus []fleet.InstanceID
	// blocked are outdated, and waited for.
	blocked []fleet.InstanceID
	// leaving counts those that are draining before they are terminated.
	leaving int
	// stranded is set if a dead member has no host to be replaced on.
	stranded bool
	zones    zones.Map
}

func (l *layout) work() int {
	return len(l.swaps) + len(l.replacements) + len(l.surplus) + len(l.blocked)
}

func (r *reconciler) serves(member fleet.Member) bool {
	task := r.Tasks[member.ID]
	if r.Away[member.ID] || r.asksForReset(member.ID) || task != nil && (task.Purpose == Retiring || task.Ended.IsZero() || r.now.Sub(task.Ended) < r.Request.Warmup.D()) {
		return false
	}
	return member.InService() && r.seen.Health[member.ID] == fleet.Passing && (task != nil || r.Known[member.ID]) && !slices.Contains(r.LeftDrained, member.ID)
}

// zoneOf is the zone in which a member is balanced. Zones matter only on hosts,
// and only if the group will rebalance once it is allowed to again.
func (r *reconciler) zoneOf(zone string) string {
	if r.Aim().OnHost() && slices.Contains(r.Overrides.Suspended, "AZRebalance") {
		return zone
	}
	return ""
}

func (r *reconciler) layOut() *layout {
	desired := r.Overrides.Owner.Desired
	l := &layout{desired: desired, floor: r.Request.Floor(desired), ceiling: r.Request.Ceiling(desired), zones: zones.Map{}}
	zone := func(name string) *zones.Zone { return l.zones.At(r.zoneOf(name)) }
	l.gate, l.roomToLoad = r.NextGate(&r.op.Header, r.Request.Policy), r.RoomToLoad(r.Request.Policy, r.changing(), r.now)
	// allowed is how many may be begun. Those of them that are reserved will be launched anyway.
	allowed, reserved, contained := r.allowed(l.gate), 0, r.Contained && !r.Reversed
	if contained {
		allowed, r.Hosts.Type = r.canariesLeft(l.gate), r.Target.Type
		if l.canaries = allowed; allowed == 0 {
			r.Hosts.Type = r.Back.Type
		}
	}
	if r.layOutPlaces(zone); contained {
		reserved = r.vacancies(l)
	}
	onUsableHost := r.onUsableHost(r.seen.Hosts)
	lacking := r.hostsLacking(l, onUsableHost)
	for _, member := range r.inTurn() {
		task := r.Tasks[member.ID]
		outdated, isOutdated := r.Todo[member.ID]
		if !member.Present() || task != nil && task.Termination != nil {
			continue
		}
		z, stays := zone(member.Zone), member.Counts()
		switch policy := r.policy(member); {
		case task != nil && task.Purpose == Retiring:
			stays = false
			if member.Counts() {
				l.leaving, z.Leaving = l.leaving+1, z.Leaving+1
			}
		case task != nil || !isOutdated:
		case policy == PolicyIgnore:
			r.Ignored = append(r.Ignored, member.ID)
			delete(r.Todo, member.ID)
		case policy == PolicyWait:
			l.blocked = append(l.blocked, member.ID)
		case lacking > 0 && r.isDead(member) && !onUsableHost[member.ID]:
			// Terminating it would free no host, and would make its replacement our doing.
			l.stranded, stays, lacking = true, false, lacking-1
			r.op.Warn(r.now, "%s is down, and no host is free for its successor. The group will replace it once it has one.", member.ID)
		case allowed <= 0 && (!outdated.Urgent || r.serves(member) || r.Failure != nil):
		case outdated.Swap != nil && !member.Standby() && (!contained || !r.SwapDeclined):
			l.swaps, allowed, l.canaries = append(l.swaps, member.ID), allowed-1, l.canaries-1
		case allowed <= reserved && !outdated.Urgent:
		default:
			l.replacements, allowed, stays = append(l.replacements, member.ID), allowed-1, false
			l.freesHost = l.freesHost || onUsableHost[member.ID]
		}
		if member.Counts() {
			l.counted, z.Load = l.counted+1, z.Load+1
		}
		if stays {
			z.Staying = append(z.Staying, member.ID)
		}
		if usable, placed := onUsableHost[member.ID]; stays && placed && !usable && r.Aim().OnHost() {
			// It runs on a host of another type, or on one that has degraded (H16), and needs none of the aim's.
			z.Total++
		}
		if r.serves(member) {
			l.serving++
		}
	}
	if allowed <= 0 {
		l.blocked = nil
	}
	l.zones.Spread(desired)
	// Once undoing has failed too, a member that will not drain is not tried for ever.
	if r.Failure == nil {
		r.findSurplus(l)
	}
	return l
}

func (r *reconciler) isDead(member fleet.Member) bool {
	return r.Todo[member.ID].Urgent && !r.serves(member)
}

// hostsLacking is how many of the group's places have neither a usable host nor a live member on another. Only so
// many dead members may be left in it. Any more would count above its size, and it would then end live ones instead.
func (r *reconciler) hostsLacking(l *layout, onUsableHost map[fleet.InstanceID]bool) int {
	if r.seen.Hosts == nil {
		return 0
	}
	lacking := l.desired - l.zones.Total()
	for _, member := range r.seen.Group.Members {
		task := r.Tasks[member.ID]
		if usable, placed := onUsableHost[member.ID]; placed && !usable && member.Counts() && !r.isDead(member) && (task == nil || task.Purpose != Retiring) {
			lacking--
		}
	}
	return lacking
}

// allowed is how many more members may be begun before a gate.
func (r *reconciler) allowed(gate rollout.Gate) int {
	allowed := gate.Quota - (r.Total - len(r.Todo))
	for id := range r.Tasks {
		if _, outdated := r.Todo[id]; outdated {
			allowed--
		}
	}
	return allowed
}

// changing counts the members that are getting a new root.
func (r *reconciler) changing() (n int) {
	for _, task := range r.Tasks {
		if task.Purpose != Retiring && task.Ended.IsZero() && !task.Outdated {
			n++
		}
	}
	return n
}

// inTurn begins with the members that have left service by themselves, and ends with those that cannot be begun.
// While there is a canary, those that can be swapped come before the others: that tells soonest, and starts no scrub.
// Members that protect themselves are building, and come after those whose drain will be short.
func (r *reconciler) inTurn() []fleet.Member {
	if !r.Contained && len(r.seen.Flagged)+len(r.Away) == 0 && r.Request.Protected != PolicyRefresh {
		return r.seen.Group.Members
	}
	turn := func(member fleet.Member) int {
		switch {
		case r.Away[member.ID]:
			return 4
		case r.Contained && r.Todo[member.ID].Swap == nil:
			return 3
		case r.asksForReset(member.ID):
			return 0
		case r.Overrides.ProtectedByOwner(member):
			return 2
		}
		return 1
	}
	return slices.SortedStableFunc(slices.Values(r.seen.Group.Members), func(a, b fleet.Member) int { return turn(a) - turn(b) })
}

func (r *reconciler) layOutPlaces(zone func(string) *zones.Zone) {
	if !r.Aim().OnHost() {
		zone("").Room = zones.Room{Total: math.MaxInt32, Free: math.MaxInt32}
		return
	}
	occupants := map[fleet.InstanceID]fleet.InstanceState{}
	for id, instance := range r.seen.Instances {
		occupants[id] = instance.State
	}
	places := r.places(r.op.ID, r.seen.Group, r.seen.Hosts, occupants)
	for _, name := range slices.Sorted(maps.Keys(places)) {
		z, p := zone(name), places[name]
		z.Total, z.Free, z.Coming, z.Ready = z.Total+p.Total, z.Free+p.Free, z.Coming+p.Coming, append(z.Ready, p.Ready...)
	}
	// The hosts may have been read before a new member took one of them.
	placed := map[fleet.InstanceID]bool{}
	for _, host := range r.seen.Hosts {
		for _, id := range host.Instances {
			placed[id] = true
		}
	}
	for _, member := range r.seen.Group.Members {
		if z := zone(member.Zone); member.Counts() && !placed[member.ID] && !r.Known[member.ID] && z.Free > 0 {
			z.Free--
		}
	}
}

// findSurplus picks the members beyond the owner's size. They then need no swap.
func (r *reconciler) findSurplus(l *layout) {
	l.surplus = l.zones.Surplus(l.desired, func(id fleet.InstanceID) int {
		_, outdated := r.Todo[id]
		member := r.members[id]
		protected := r.Overrides.ProtectedByOwner(member) && (!outdated || r.Request.Protected != PolicyRefresh) && !slices.Contains(r.Changed, id)
		switch {
		case r.Tasks[id] != nil || r.Away[id] || !r.Known[id] || protected || slices.Contains(r.Skipped, id):
			return zones.MustStay
		case r.Contained && slices.Contains(l.swaps, id):
			// The extra member is on the old image, and only covers for this one's swap.
			return zones.MustStay
		case slices.Contains(r.LeftDrained, id):
			// It will never serve, so while it stays, the group cannot spare one that does.
			return zones.GoesFirst
		case outdated:
			return 0
		case !r.serves(member):
			return 1
		case r.Request.Restore && member.Template != r.Overrides.Pin, r.Contained && !slices.Contains(r.Changed, id):
			return 2
		}
		return 3
	})
	l.swaps = slices.DeleteFunc(l.swaps, func(id fleet.InstanceID) bool { return slices.Contains(l.surplus, id) })
}
