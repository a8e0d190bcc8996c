package sizing

import (
	"cmp"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

// A Use is what one of a group's hosts is to it.
type Use int

// The uses. Each counts towards MaxHosts.
const (
	// Serving has a member, which may be booting, and Retiring one that is being drained for good.
	Serving Use = iota
	Retiring
	// Ready can be launched on, and Coming will be within minutes.
	Ready
	Coming
	// Scrubbing will be ready at some time.
	Scrubbing
	// Useless is empty and cannot be launched on, and Taken has another instance or an operation's claim.
	Useless
	Taken
)

// A Host is one of a group's.
type Host struct {
	ID        fleet.HostID
	Zone      string
	Allocated time.Time
	Use       Use
	// Mac is the member that is on it, if any is.
	Mac fleet.InstanceID
	// Stays is set if neither it nor its Mac may be let go now, whatever its age.
	Stays bool
}

// releasable reports whether the host's 24 hours are over, or will be by the time that its Mac has gone.
func (h Host) releasable(now time.Time) bool {
	if h.Use == Serving {
		now = now.Add(fleet.UsualTermination)
	}
	return !h.Stays && now.Sub(h.Allocated) >= fleet.MinimumAllocation
}

// A Group is one look at a group and its hosts.
type Group struct {
	// Size is its owner's.
	Size  fleet.Size
	Hosts []Host
	// Elsewhere counts the members on other hosts, such as those of an earlier type.
	Elsewhere int
	// Rollout is set while a refresh moves its members, and Undrains if a drain can be undone.
	Rollout, Undrains bool
	Queue             Queue
	Peaks             Peaks
}

func (g Group) hostsThat(uses ...Use) []Host {
	return slices.DeleteFunc(slices.Clone(g.Hosts), func(h Host) bool { return !slices.Contains(uses, h.Use) })
}

// toBuyFor is the queue that has lasted. In a burst, when there are more than two builds
// for each Mac that has had time to boot, it is the whole queue at once.
func (g Group) toBuyFor(now time.Time) int {
	working := g.Elsewhere
	for _, host := range g.hostsThat(Serving, Ready, Coming) {
		if now.Sub(host.Allocated) > step {
			working++
		}
	}
	if g.Queue.Now > 2*working {
		return g.Queue.Now
	}
	return g.Queue.Lasting
}

// A Decision is what to do about a group now.
type Decision struct {
	// Need is how many Macs are wanted, and Supply how many the hosts can soon have.
	Need, Supply int
	// Buy is a number of hosts, and Recall of retirements to call off.
	Buy, Recall int
	// Desired is the size that fills the hosts which are ready and are to stay.
	Desired int
	// Retire is how many of the Retirable Macs are to go. Their hosts are in order of age.
	Retire    int
	Retirable []Host
	Release   []fleet.HostID
	// Unneeded are the hosts whose Macs only the first 24 hours keep.
	Unneeded []fleet.HostID
}

// Decide never has a group hold more than MaxHosts.
func (p Policy) Decide(g Group, now time.Time) (d Decision) {
	most, steady := min(p.MaxHosts, g.Size.Max), max(p.Min, g.Size.Min, p.Scheduled(now).Macs)
	if p.Follow {
		most, steady = p.MaxHosts, max(steady, g.Size.Desired)
	}
	d.Need, d.Supply = min(most, max(steady, g.Queue.Now)), len(g.hostsThat(Serving, Ready, Coming))+g.Elsewhere
	if g.Rollout {
		// Its scrubs are part of its plan.
		d.Supply += len(g.hostsThat(Scrubbing))
	}
	if g.Undrains {
		d.Recall = max(0, min(len(g.hostsThat(Retiring)), d.Need-d.Supply))
	}
	d.Buy = max(0, min(min(most, max(steady, g.toBuyFor(now)))-d.Supply-d.Recall, p.MaxHosts-len(g.Hosts)))
	// A queue that cannot be read may be of any length, and one look at it says little.
	if !g.Rollout && (g.Queue.Known && g.Peaks.Age() > linger || !p.Queue) {
		p.shrink(g, most, now, &d)
	}
	d.Desired = p.desired(g, d, now)
	return d
}

func (p Policy) shrink(g Group, most int, now time.Time, d *Decision) {
	for _, host := range g.hostsThat(Useless) {
		if host.releasable(now) && len(g.Hosts)-len(d.Release) > p.KeepHosts {
			d.Release = append(d.Release, host.ID)
		}
	}
	keep := max(d.Need, p.KeepHosts, min(most, g.Peaks.toKeepFor(now)))
	usable := g.hostsThat(Serving, Ready, Coming)
	if d.Supply <= keep {
		return
	}
	slices.SortStableFunc(usable, func(a, b Host) int { return a.Allocated.Compare(b.Allocated) })
	var allocated []time.Time
	for _, host := range usable {
		allocated = append(allocated, host.Allocated)
	}
	keep = max(keep, p.worthKeeping(allocated, most, now))
	surplus, serving := d.Supply-keep, len(g.hostsThat(Serving))+g.Elsewhere
	for _, host := range usable {
		switch {
		case !host.releasable(now):
		case host.Use == Serving:
			d.Retirable = append(d.Retirable, host)
		case surplus > 0:
			d.Release, surplus = append(d.Release, host.ID), surplus-1
		}
	}
	if p.Follow {
		d.Retirable = nil
		return
	}
	d.Retire = max(0, min(serving-max(keep, g.Size.Min), len(d.Retirable)))
	for _, host := range usable {
		if host.Use == Serving && now.Sub(host.Allocated) < fleet.MinimumAllocation && d.Retire+len(d.Unneeded) < serving-keep {
			d.Unneeded = append(d.Unneeded, host.ID)
		}
	}
}

// desired gives a Mac to a host that is not needed only if that is paid for some hours yet: the Mac costs a scrub in the end.
func (p Policy) desired(g Group, d Decision, now time.Time) int {
	serving := len(g.hostsThat(Serving)) + g.Elsewhere
	ready := slices.DeleteFunc(g.hostsThat(Ready), func(h Host) bool { return slices.Contains(d.Release, h.ID) })
	paidFor := 0
	for _, host := range ready {
		// A rollout may have bought it to launch on.
		if !g.Rollout && host.Allocated.Add(fleet.MinimumAllocation).Sub(now) > turnaround {
			paidFor++
		}
	}
	launches := min(len(ready), max(d.Need-serving-d.Recall, paidFor))
	return max(g.Size.Min, min(g.Size.Max, serving+len(g.hostsThat(Retiring))+launches))
}

// ToRetire picks the Macs to go: the idle ones first, then from the fullest zone, and then from the oldest hosts.
// Auto Scaling would otherwise even out the zones with a scrub of its own (G8).
func (d Decision) ToRetire(g Group, idle func(fleet.InstanceID) bool) (chosen []Host) {
	load, left := map[string]int{}, slices.Clone(d.Retirable)
	for _, host := range g.hostsThat(Serving) {
		load[host.Zone]++
	}
	busy := func(h Host) int {
		if idle(h.Mac) {
			return 0
		}
		return 1
	}
	for range min(d.Retire, len(left)) {
		next := slices.MinFunc(left, func(a, b Host) int { return cmp.Or(busy(a)-busy(b), load[b.Zone]-load[a.Zone]) })
		chosen, left = append(chosen, next), slices.DeleteFunc(left, func(h Host) bool { return h.ID == next.ID })
		load[next.Zone]--
	}
	return chosen
}
