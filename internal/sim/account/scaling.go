package account

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"time"

	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim/vtime"
)

const (
	firstLaunchDelay   = time.Minute
	longestLaunchDelay = 30 * time.Minute
	// hopelessAfter is how long launches fail before AWS suspends them (G3).
	hopelessAfter = 24 * time.Hour
)

// backOff is the state of a group whose launches fail (G3).
type backOff struct {
	failingSince time.Time
	delay        time.Duration
	// retry is nil unless the group is waiting to try again.
	retry *vtime.Timer
}

// wake makes the group look at itself soon.
func (a *Account) wake(g *group) {
	if g.reaction == nil && !a.building {
		g.reaction = a.after(a.upTo(reactionTime), func() {
			g.reaction = nil
			a.reconcile(g)
		})
	}
}

// prompt is wake for a change of settings, which also cuts a back-off short.
func (a *Account) prompt(g *group) {
	g.retry.Stop()
	g.retry = nil
	a.wake(g)
}

// retryWillLaunch reports whether only a back-off stands between a group and a launch.
func (a *Account) retryWillLaunch(g *group) bool {
	if g.retry == nil || g.launchSource().current() == nil {
		return false
	}
	for _, z := range g.zones {
		if l, err := a.planLaunch(g.launchSource().request(g.subnetIn(z)), outsider); err == nil && a.checkKeys(l) == nil && a.freeHost(l.hostRequest) != nil {
			return true
		}
	}
	return false
}

func (a *Account) reconcile(g *group) {
	if g.deleting {
		a.finishDeletion(g)
		return
	}
	a.checkHealth(g)
	extra := a.advanceRefresh(g)
	if g.rebalancer != nil && g.rebalancer.pending() {
		extra++
	}
	shortage := int(g.size.Desired) + extra - g.count((*member).counts)
	g.owed = min(g.owed, max(shortage, 0))
	switch {
	case shortage > 0:
		for range shortage {
			if a.launchMember(g, g.zonesByLoad()) == nil {
				break
			}
		}
	case shortage < 0:
		a.scaleIn(g, -shortage)
	default:
		a.rebalance(g)
	}
}

func (a *Account) checkHealth(g *group) {
	for _, m := range slices.Clone(g.members) {
		if !m.counts() {
			continue
		}
		i := m.instance
		graceOver := m.state == astypes.LifecycleStateInService && a.time.Now().Sub(m.since) >= g.gracePeriod
		failing := !i.active() || graceOver && (m.rebooting || i.check == types.SummaryStatusImpaired)
		if !m.unhealthy && (failing && g.runs("HealthCheck") || i.swap != nil && m.rebooting && !a.assume.SuspensionCoversSwap) {
			g.willChange()
			m.unhealthy = true
		}
		if m.unhealthy && g.runs("ReplaceUnhealthy") && g.runs("Terminate") {
			a.dismiss(m, "an instance was taken out of service in response to a failed health check.", m.harmedBy)
		}
	}
}

func (g *group) load() map[*zone]int {
	load := map[*zone]int{}
	for _, m := range g.members {
		if m.counts() {
			load[m.instance.zone]++
		}
	}
	return load
}

func (g *group) zonesByLoad() []*zone {
	if len(g.zones) == 1 {
		return g.zones
	}
	load := g.load()
	return slices.SortedStableFunc(slices.Values(g.zones), func(x, y *zone) int { return cmp.Compare(load[x], load[y]) })
}

// launchMember tries the zones in order (G12). It returns nil if none had room.
func (a *Account) launchMember(g *group, zones []*zone) *member {
	if g.retry != nil || !g.runs("Launch") {
		return nil
	}
	const cause = "an instance was started in response to a difference between desired and actual capacity."
	from := g.launchSource()
	var i *instance
	var err error
	for _, z := range zones {
		if i, err = a.launchFrom(from, g.subnetIn(z), actor(g.owed > 0)); err == nil {
			g.owed, g.backOff = max(0, g.owed-1), backOff{}
			if r := g.activeRefresh(); r != nil {
				r.progressed = a.time.Now() // A refresh gives up only after an hour in which nothing has moved (G4).
			}
			m := a.admit(g, i, from)
			m.activity = a.beginActivity(g, "Launching a new EC2 instance: "+i.id, cause)
			return m
		}
	}
	a.totals.FailedLaunches++
	a.finishActivity(g, a.beginActivity(g, "Launching a new EC2 instance.  Status Reason: "+err.Error(), cause), nil, "EC2 Instance Launch Unsuccessful", err)
	a.delayLaunches(g)
	return nil
}

func (a *Account) launchFrom(from source, in *subnet, by actor) (*instance, error) {
	if from.current() == nil {
		return nil, from.template.missingVersion(from.version)
	}
	l, err := a.planLaunch(from.request(in), by)
	if err == nil {
		err = a.checkKeys(l)
	}
	if err != nil {
		return nil, err
	}
	return a.carryOut(l)
}

func (a *Account) delayLaunches(g *group) {
	now := a.time.Now()
	g.failingSince = cmp.Or(g.failingSince, now)
	if now.Sub(g.failingSince) >= hopelessAfter {
		a.suspend(g, []string{"Launch"}, outsider)
		g.suspended["Launch"], g.backOff = "Administrative suspension: launches have failed for 24 hours", backOff{}
		return
	}
	g.delay = min(max(2*g.delay, firstLaunchDelay), longestLaunchDelay)
	if !a.assume.GrowingLaunchDelays {
		g.delay = firstLaunchDelay
	}
	g.retry = a.time.After(g.delay, func() { a.prompt(g) })
}

// scaleIn asks the group's termination policy. Protection holds only here (G7).
func (a *Account) scaleIn(g *group, surplus int) {
	if !g.runs("Terminate") {
		return
	}
	switch candidates := g.scaleInCandidates(); { // G17
	case g.terminationPolicy == "nobody":
	case g.terminationPolicy == "newest":
		a.dismissSurplus(g, candidates[max(0, len(candidates)-surplus):], surplus)
	case slices.ContainsFunc(g.terminationPolicies, isFunction):
		a.askPolicy(g, candidates, surplus)
	default:
		a.dismissSurplus(g, candidates, surplus)
	}
}

func (g *group) scaleInCandidates() []*member {
	return slices.DeleteFunc(slices.Clone(g.members), func(m *member) bool { return !m.counts() || m.protected })
}

func (a *Account) dismissSurplus(g *group, candidates []*member, surplus int) {
	for _, victim := range a.byDefaultPolicy(g, candidates, surplus) {
		g.owner.noteScaleIn(victim.instance.drain != nil)
		a.dismiss(victim, "an instance was taken out of service in response to a difference between desired and actual capacity.", g.resizedBy)
	}
}

// byDefaultPolicy picks from the fullest zone, then by the oldest template version, and then by chance.
func (a *Account) byDefaultPolicy(g *group, candidates []*member, surplus int) (victims []*member) {
	a.random.Shuffle(len(candidates), reflect.Swapper(candidates))
	age := func(m *member) int {
		number, _ := strconv.Atoi(m.source.version) // A member's version is pinned.
		return number
	}
	load := g.load()
	for range min(surplus, len(candidates)) {
		victim := slices.MinFunc(candidates, func(x, y *member) int {
			return cmp.Or(cmp.Compare(load[y.instance.zone], load[x.instance.zone]), cmp.Compare(age(x), age(y)))
		})
		candidates = slices.DeleteFunc(candidates, func(m *member) bool { return m == victim })
		load[victim.instance.zone]--
		victims = append(victims, victim)
	}
	return victims
}

// rebalance launches in the emptiest zone; once that instance is InService, the
// surplus ends one in the fullest (G8).
func (a *Account) rebalance(g *group) {
	zones, load := g.zonesByLoad(), g.load()
	uneven := load[zones[len(zones)-1]]-load[zones[0]] > 1
	if !uneven && g.runs("AZRebalance") && g.count((*member).pending) == 0 {
		// The last resize has run its course, and left nothing to rebalance.
		g.resizedBy = outsider
	}
	if !uneven || !g.runs("AZRebalance") || g.activeRefresh() != nil {
		g.retry.Stop()
		g.backOff = backOff{}
		return
	}
	if g.count((*member).pending) == 0 {
		if a.takenByOtherGroups(g, zones[0]) {
			g.resizedBy = outsider
		}
		if g.rebalancer = a.launchMember(g, zones[:1]); g.rebalancer != nil {
			a.totals.Rebalanced++
			if a.audit.hostsWithheld && g.tags[operationTag] == "" {
				g.resizedBy = outsider
			}
		}
	}
}
