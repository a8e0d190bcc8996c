package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
)

const (
	// mostStarts bounds what one turn begins, since it has a Lambda's time to do it in.
	mostStarts = 100
	// launchPatience is how long a group gets to act on a raise before it is prompted (G3).
	launchPatience = 45 * time.Second
	// idleLook is how often a refresh that only waits for scrubs looks at its group.
	idleLook = 5 * time.Minute
	// deadEnd is how long a refresh waits when nothing that it can see will help it.
	deadEnd = 30 * time.Minute
)

// A layout is a group sorted for one turn's decisions.
type layout struct {
	desired, floor, ceiling int
	// counted are the members that are capacity, and serving those of them in service.
	counted, serving int
	// swaps, replacements and surplus are the members that may be begun, in order.
	swaps, replacements, surplus []Member
	// blocked are outdated, and waited for.
	blocked []InstanceID
	// leaving counts those that are draining before they are terminated.
	leaving int
	zones   map[string]*zoneLayout
}

// A zoneLayout is one zone's part in it.
type zoneLayout struct {
	place
	// staying are the members that are not to be replaced, and share how many the zone should end with.
	staying []Member
	share   int
	load    int
}

func (z *zoneLayout) missing() int { return max(0, z.share-len(z.staying)) }

// quota is how many of the outdated members may have been begun by now.
func (t *roll) quota() (quota int, pause time.Duration, last bool) {
	gate, request := t.Gate, t.Request
	switch {
	case t.op.Halt() != nil || t.Reversed && request.NoRollback:
		return 0, 0, true
	case t.Reversed:
		return math.MaxInt32, 0, true
	case request.Canary > 0 && request.Canary < t.Total && gate == 0:
		return request.Canary, request.BakeTime.D(), false
	case request.Canary > 0 && request.Canary < t.Total:
		gate--
	}
	if gate >= len(request.Checkpoints) || request.Checkpoints[gate] == 100 {
		return math.MaxInt32, request.BakeTime.D(), true
	}
	quota = (t.Total*request.Checkpoints[gate] + 99) / 100
	if gate == len(request.Checkpoints)-1 {
		// As in a native refresh, a last checkpoint below 100 makes a partial one.
		return quota, request.BakeTime.D(), true
	}
	return quota, request.CheckpointDelay.D(), false
}

func (t *roll) serves(member Member) bool {
	task := t.Tasks[member.ID]
	if task != nil && (task.Purpose == Retiring || task.Ended.IsZero() || t.now.Sub(task.Ended) < t.Request.Warmup.D()) {
		return false
	}
	return member.inService() && t.seen.Health[member.ID] == Passing && (task != nil || t.Known[member.ID])
}

// zoneOf is the zone in which a member is balanced. Zones matter only on hosts,
// and only if the group will rebalance once it is allowed to again.
func (t *roll) zoneOf(zone string) string {
	if t.Aim().OnHost() && slices.Contains(t.Books.Suspended, "AZRebalance") {
		return zone
	}
	return ""
}

func (t *roll) layOut() *layout {
	desired := t.Books.Owner.Desired
	l := &layout{desired: desired, floor: t.Request.Floor(desired), ceiling: t.Request.Ceiling(desired), zones: map[string]*zoneLayout{}}
	zone := func(name string) *zoneLayout {
		if name = t.zoneOf(name); l.zones[name] == nil {
			l.zones[name] = &zoneLayout{}
		}
		return l.zones[name]
	}
	t.layOutPlaces(zone)

	quota, _, _ := t.quota()
	allowed := quota - (t.Total - len(t.Todo))
	for id := range t.Tasks {
		if _, outdated := t.Todo[id]; outdated {
			allowed--
		}
	}
	for _, member := range t.seen.Group.Members {
		task := t.Tasks[member.ID]
		outdated, isOutdated := t.Todo[member.ID]
		if !member.Present() || task != nil && task.Departure != nil {
			continue
		}
		z, stays := zone(member.Zone), member.Counts()
		switch policy := t.policy(member); {
		case task != nil && task.Purpose == Retiring:
			stays = false
			if member.Counts() {
				l.leaving++
			}
		case task != nil || !isOutdated:
		case policy == PolicyIgnore:
			t.Ignored = append(t.Ignored, member.ID)
			delete(t.Todo, member.ID)
		case policy == PolicyWait:
			l.blocked = append(l.blocked, member.ID)
		case allowed <= 0 && (!outdated.Urgent || t.serves(member) || t.Failure != nil):
		case outdated.Swap != nil && !member.standby():
			l.swaps, allowed = append(l.swaps, member), allowed-1
		default:
			l.replacements, allowed, stays = append(l.replacements, member), allowed-1, false
		}
		if member.Counts() {
			l.counted, z.load = l.counted+1, z.load+1
		}
		if stays {
			z.staying = append(z.staying, member)
		}
		if t.serves(member) {
			l.serving++
		}
	}
	if allowed <= 0 {
		l.blocked = nil
	}
	l.share()
	t.findSurplus(l)
	return l
}

func (t *roll) layOutPlaces(zone func(string) *zoneLayout) {
	if !t.Aim().OnHost() {
		zone("").place = place{total: math.MaxInt32, free: math.MaxInt32}
		return
	}
	occupants := map[InstanceID]InstanceState{}
	for id, instance := range t.seen.Instances {
		occupants[id] = instance.State
	}
	places := t.places(t.op.ID, t.seen.Group, t.seen.Hosts, occupants)
	for _, name := range slices.Sorted(maps.Keys(places)) {
		z, p := zone(name), places[name]
		z.total, z.free, z.coming, z.ready = z.total+p.total, z.free+p.free, z.coming+p.coming, append(z.ready, p.ready...)
	}
	// The hosts may have been read before a new member took one of them.
	placed := map[InstanceID]bool{}
	for _, host := range t.seen.Hosts {
		for _, id := range host.Instances {
			placed[id] = true
		}
	}
	for _, member := range t.seen.Group.Members {
		if z := zone(member.Zone); member.Counts() && !placed[member.ID] && !t.Known[member.ID] && z.free > 0 {
			z.free--
		}
	}
}

// share spreads the owner's size over the zones as the group itself would, so
// that it has nothing to rebalance afterwards (G8).
func (l *layout) share() {
	names := slices.Sorted(maps.Keys(l.zones))
	for range l.desired {
		var best *zoneLayout
		for _, name := range names {
			z := l.zones[name]
			if z.share >= max(z.total, len(z.staying)) {
				continue
			}
			if best == nil || cmp.Or(best.share-z.share, cmp.Compare(min(1, len(z.staying)-z.share), min(1, len(best.staying)-best.share)), z.load-best.load) > 0 {
				best = z
			}
		}
		if best == nil {
			return
		}
		best.share++
	}
}

// findSurplus picks the members that a zone has beyond its share: outdated ones
// first, which then need no swap.
func (t *roll) findSurplus(l *layout) {
	excess := -l.desired
	for _, z := range l.zones {
		excess += len(z.staying)
	}
	rank := func(member Member) int {
		if _, outdated := t.Todo[member.ID]; outdated {
			return 0
		}
		if !t.serves(member) {
			return 1
		}
		return 2
	}
	spare := map[InstanceID]bool{}
	for _, name := range slices.Sorted(maps.Keys(l.zones)) {
		z := l.zones[name]
		candidates := slices.DeleteFunc(slices.Clone(z.staying), func(m Member) bool {
			_, outdated := t.Todo[m.ID]
			kept := t.Books.ownerProtects(m) && !(outdated && t.Request.Protected == PolicyRefresh) && !slices.Contains(t.Changed, m.ID)
			return t.Tasks[m.ID] != nil || !t.Known[m.ID] || kept
		})
		slices.SortStableFunc(candidates, func(a, b Member) int { return rank(a) - rank(b) })
		for _, member := range candidates[:max(0, min(len(candidates), len(z.staying)-z.share, excess))] {
			l.surplus, spare[member.ID] = append(l.surplus, member), true
			excess--
		}
	}
	l.swaps = slices.DeleteFunc(l.swaps, func(m Member) bool { return spare[m.ID] })
}

// schedule begins what the floor and the hosts allow, and decides when to look again.
func (t *roll) schedule() {
	if t.Stragglers {
		t.Stragglers, t.op.Phase = false, PhaseRollBack
		return
	}
	l := t.layOut()
	if !t.harmless && len(l.replacements)+len(l.surplus)+l.leaving > 0 {
		t.Books.Unsettling, t.round.Again = true, true
		return
	}
	t.recall(l)
	if t.depart(l) {
		return
	}
	launching := t.launch(l)
	t.begin(l, launching)
	if len(t.Tasks) > 0 || t.round.Again {
		return
	}
	missing := 0
	for _, z := range l.zones {
		missing += z.missing()
	}
	work := len(l.swaps) + len(l.replacements) + len(l.surplus) + len(l.blocked)
	unknown := slices.ContainsFunc(t.seen.Group.Members, func(m Member) bool { return m.Counts() && !t.Known[m.ID] })
	// A group that is short of hosts by its owner's choice is left so. One that we have shrunk is not.
	ownersShortage := missing == 0 && t.Books.Set.Desired >= l.desired && t.now.Sub(t.Departed) > deadEnd
	// Cover that is left in the wrong zone would be moved by the group itself, with no drain and no regard for hosts.
	lopsided := missing > 0 && t.Books.Surging && t.op.Halt() == nil
	if work == 0 && launching == 0 && !unknown && (l.counted >= l.desired && !lopsided || ownersShortage) {
		t.passGate()
		return
	}
	t.stall(l, launching, work)
}

// recall calls off the swaps that have yet to take their member down, when
// others have failed meanwhile and the floor no longer has room for them.
func (t *roll) recall(l *layout) {
	for _, id := range t.taskIDs() {
		job := t.Tasks[id].Job
		if l.serving < l.floor && job.Phase() == PhaseDeregister && !job.Drained && t.seen.Health[id] == Passing {
			job.Abort(Errorf(Cancelled, "The floor has no room for it."), true, t.now)
			job.CalledOff, t.Tasks[id].Held = true, false
			t.say(id, PhaseDeregister, "Putting %s back for now: the group is at its floor.", id)
			l.serving++
		}
	}
}

// depart terminates the members whose drain is over. It reports whether it has
// changed the group's size, which then has to be read again.
func (t *roll) depart(l *layout) bool {
	books, departed := &t.Books, false
	var calls []Decision
	least := books.Set.Min
	for _, id := range t.taskIDs() {
		task, member := t.Tasks[id], t.members[id]
		if task.Purpose != Retiring || task.Ended.IsZero() || task.Departure != nil || !member.Present() {
			continue
		}
		// With no decrement the group would launch at once, on a host that is not
		// ready. But someone who keeps putting the size back is left to have their way.
		decrement := member.Counts() && books.Set.Desired >= l.counted && (!books.Contested || books.Set.Desired > l.desired)
		task.Departure, departed = &Departure{Sent: t.now, Decrement: decrement}, true
		if member.Counts() {
			l.counted--
		}
		if task.Job.Drained {
			calls = append(calls, Decision{Do: SetTags{Resource: string(id), Tags: Tags{TagDrained: string(t.op.ID)}}, Then: func(Outcome) {}})
		}
		if decrement {
			if books.Set.Desired <= books.Set.Min {
				least = books.Set.Desired - 1
			}
			t.decrement(-1)
		}
		t.say(id, PhaseTerminate, "Terminating %s.", id)
		calls = append(calls, Decision{Do: TerminateMember{Instance: id, Decrement: decrement}, Then: func(outcome Outcome) {
			if outcome.Refusal != nil {
				t.undepart(task)
				t.refused(outcome.Refusal)
			} else if task.Departure.Certain = !outcome.InDoubt; task.Departure.Certain {
				t.Tally.Terminated++
			}
		}})
	}
	if least < books.Set.Min {
		size := books.Set
		size.Min = least
		for _, recent := range books.Recent {
			books.Recent = append(books.Recent, Size{Min: least, Desired: recent.Desired, Max: recent.Max})
		}
		t.do(books.resize(t.Request.Group, size, t.now, t.refused))
	}
	t.round.Calls = append(t.round.Calls, calls...)
	if departed {
		t.Progressed, t.Departed, t.round.Next = t.now, t.now, Decision{Wake: t.now.Add(t.op.Timing.soon())}
	}
	return departed
}

// launch raises the desired size by as many as there are ready hosts for, and
// returns how many launches are under way.
func (t *roll) launch(l *layout) int {
	books := &t.Books
	wanted, free, coming := 0, 0, 0
	var ready []HostID
	for _, name := range slices.Sorted(maps.Keys(l.zones)) {
		z := l.zones[name]
		wanted, free = wanted+min(z.missing(), z.free), free+z.free
		if z.missing() > 0 {
			coming += z.coming
			ready = append(z.ready[:min(len(z.ready), z.missing()):min(len(z.ready), z.missing())], ready...)
		}
	}
	// A group with no work left is only brought back to its size, in whatever zone.
	if len(l.swaps)+len(l.replacements)+l.leaving == 0 && len(t.Todo) == 0 && !t.Books.Surging || t.op.Halt() != nil {
		wanted = min(free, l.desired-l.counted)
	}
	if l.floor >= l.desired && t.op.Halt() == nil {
		// The floor leaves no room, so extra members have to cover for those that change.
		room := l.counted + wanted - l.floor - len(t.Tasks) + t.arriving()
		cover := len(l.swaps) - room
		if wanted+coming == 0 && room <= 0 && len(t.Tasks) == 0 {
			cover = max(cover, len(l.replacements))
		}
		wanted = min(free, wanted+max(0, cover))
	}
	wanted = max(0, min(wanted, max(l.ceiling, l.desired)-l.counted))
	if t.Failure != nil || t.Cause != nil && !t.Reversed {
		// What the group would launch is known to fail.
		wanted = 0
	}
	for _, z := range l.zones {
		ready = append(ready, z.ready...)
	}
	t.claim(ready, wanted)

	switch size := books.Set; {
	case wanted > 0 && l.counted+wanted > size.Desired:
		size.Desired = l.counted + wanted
		size.Max = max(size.Max, size.Desired)
		books.Surging = books.Surging || size.Desired > l.desired
		t.op.Say(t.now, "Raising the desired size to %d, for %s.", size.Desired, Count(wanted, "new instance"))
		t.do(books.resize(t.Request.Group, size, t.now, t.refused))
		t.mark("prompt", t.now)
	case wanted > 0 && t.now.Sub(t.Marks["prompt"]) >= launchPatience:
		t.try(ResizeGroup{Group: t.Request.Group})
		t.mark("prompt", t.now)
	case wanted == 0 && size.Desired > max(l.counted, l.desired) && t.now.Sub(books.Written) > 2*launchPatience:
		// The host that a raise counted on has gone.
		size.Desired = max(l.counted, l.desired)
		t.do(books.resize(t.Request.Group, size, t.now, t.refused))
	}
	if wanted > 0 {
		t.round.Next = Decision{Wake: t.now.Add(min(t.op.Timing.Poll.D(), 15*time.Second))}
	}
	return wanted
}

func (t *roll) arriving() (n int) {
	for _, task := range t.Tasks {
		if task.Purpose == Arriving || task.Departure != nil {
			n++
		}
	}
	return n
}

// claim keeps other operations from counting on the hosts that the launches need.
func (t *roll) claim(ready []HostID, launches int) {
	for _, id := range ready {
		if len(t.round.Claims) < launches && !slices.Contains(t.round.Claims, id) {
			t.round.Claims = append(t.round.Claims, id)
		}
	}
}

// begin starts as many swaps and retirements as the floor allows.
func (t *roll) begin(l *layout, launching int) {
	floor, unmet := l.floor, 0
	for _, z := range l.zones {
		unmet += z.missing()
	}
	// Where every successor can be launched first, going below the owner's size gains no time.
	if l.ceiling > l.desired && len(l.swaps) == 0 && (launching >= unmet || !t.Aim().OnHost()) {
		floor = l.desired
	}
	queue := slices.Concat(l.swaps, t.byNeed(l))
	covering := l.floor >= l.desired && (len(queue) > 0 || slices.ContainsFunc(slices.Collect(maps.Values(t.Tasks)), func(task *Task) bool { return task.Purpose == Swapping }))
	surplus := len(queue)
	if !covering {
		queue = append(queue, l.surplus...)
	}
	starts := 0
	for i, member := range queue {
		serves, least := t.serves(member), floor
		if i >= surplus {
			least = l.desired
		}
		swap := i < len(l.swaps)
		if starts == mostStarts || serves && l.serving <= least || swap && !member.inService() || !t.mayGo(member, serves) {
			continue
		}
		if starts++; serves {
			l.serving--
		}
		t.start(member, swap)
	}
}

// mayGo reports whether a member that is not counted as serving really is not.
// One that is booting, or whose checks were not read, may be serving a moment later.
func (t *roll) mayGo(member Member, serves bool) bool {
	return serves || member.standby() || t.Todo[member.ID].Urgent || t.seen.Health[member.ID] == Impaired ||
		t.now.Sub(t.Progressed) > t.op.Timing.BootTimeout.D()
}

// byNeed orders the replacements so that each frees a host in the zone that lacks most.
func (t *roll) byNeed(l *layout) []Member {
	waiting, lack := map[string][]Member{}, map[string]int{}
	for _, member := range l.replacements {
		zone := t.zoneOf(member.Zone)
		waiting[zone] = append(waiting[zone], member)
		lack[zone] = l.zones[zone].missing() - l.zones[zone].free - l.zones[zone].coming
	}
	var ordered []Member
	for len(waiting) > 0 {
		zone := slices.MaxFunc(slices.Sorted(maps.Keys(waiting)), func(a, b string) int { return cmp.Or(lack[a]-lack[b], len(waiting[a])-len(waiting[b])) })
		ordered, waiting[zone] = append(ordered, waiting[zone][0]), waiting[zone][1:]
		if lack[zone]--; len(waiting[zone]) == 0 {
			delete(waiting, zone)
		}
	}
	return ordered
}

func (t *roll) hostOf(id InstanceID) HostID {
	for i := range t.seen.Hosts {
		if slices.Contains(t.seen.Hosts[i].Instances, id) {
			return t.seen.Hosts[i].ID
		}
	}
	return ""
}

func (t *roll) start(member Member, swap bool) {
	outdated := t.Todo[member.ID]
	documents := cmp.Or(outdated.Documents, DocumentsOf(t.seen.Group.Tags))
	t.Progressed, t.round.Again = t.now, true
	if !swap {
		t.Tasks[member.ID] = &Task{Purpose: Retiring, Job: t.newJob(member.ID, documents, PhaseDrain)}
		t.Tasks[member.ID].Job.Host = t.hostOf(member.ID)
		return
	}
	route := routeOf(Swap)
	if len(t.seen.Group.TargetGroups) > 0 {
		route = slices.Insert(route, 1, PhaseDeregister)
	}
	job, facts := t.newJob(member.ID, documents, route...), outdated.Swap
	job.Strategy, job.Aimed, job.Swap, job.WaysBack = Swap, job.Want.Image, &RootSwap{Image: job.Want.Image}, slices.Clone(facts.WaysBack)
	job.Old.Image, job.Old.Root, job.Old.RootVolume, job.Back = facts.Image, facts.Root, facts.RootVolume, Build{Image: facts.Image, Type: job.Want.Type}
	job.DeleteRoot, job.MayReplace, job.TargetGroups = true, t.Request.auto() || t.Reversed, t.seen.Group.TargetGroups
	if t.Rebooted == nil {
		t.Rebooted = map[InstanceID]bool{}
	}
	t.Tasks[member.ID], t.Rebooted[member.ID] = &Task{Purpose: Swapping, Job: job, Held: true}, true
}

// passGate is called when all that the present quota allows is in service.
func (t *roll) passGate() {
	_, pause, last := t.quota()
	if t.PausedUntil.IsZero() && pause > 0 && t.Total > 0 {
		t.PausedUntil = t.now.Add(pause)
		t.op.Say(t.now, "%d of %d are done; watching for %s.", t.Total-len(t.Todo), t.Total, Span(pause))
	}
	switch {
	case t.now.Before(t.PausedUntil) && pause > 0:
		t.Progressed, t.round.Next.Wake = t.now, earlier(t.PausedUntil, t.now.Add(4*t.op.Timing.Poll.D()))
	case last:
		t.op.Phase = PhaseTidy
	default:
		t.Gate, t.PausedUntil, t.Progressed, t.round.Again = t.Gate+1, time.Time{}, t.now, true
	}
}

// stall is called when there is work left and nothing in flight.
func (t *roll) stall(l *layout, launching, work int) {
	coming := 0
	for _, z := range l.zones {
		coming += z.coming
	}
	hosts := t.Hosts.Among(t.seen.Hosts, t.op.ID).That(Scrubbing, Settling)
	waited, patience := t.now.Sub(t.Progressed), t.op.Timing.Timeout.D()
	onlyBlocked := len(l.blocked) > 0 && len(l.swaps)+len(l.replacements) == 0 && l.counted >= l.desired
	var reason *Error
	switch {
	case onlyBlocked:
		reason = Errorf(Protected, "%s was still protected from scale-in or in Standby after %s. Use --protected ignore or refresh, or --standby ignore or terminate.", List(l.blocked), t.op.Timing.Timeout)
		t.sayOnce("Waiting for %s to be unprotected, or to leave Standby.", List(l.blocked))
	case launching > 0:
		reason = Errorf(HostTimeout, "The group had launched nothing after %s, although there was room. See why with: aws autoscaling describe-scaling-activities --auto-scaling-group-name %s", t.op.Timing.Timeout, ShellWord(t.Request.Group))
	case coming > 0:
		reason = Errorf(HostTimeout, "No host had come free after %s: %s.", t.op.Timing.Timeout, cmp.Or(hosts.Describe("is"), "their instances have yet to go"))
	default:
		patience = min(patience, deadEnd+t.op.Timing.BootTimeout.D())
		reason = Errorf(NoCapacity, "The group has %d in service of the %d that must stay so, and no host is left to launch on. Allow one with --max-new-hosts, or lower --min-healthy.", l.serving, l.floor)
	}
	switch {
	case waited >= patience && (t.op.Halt() != nil || t.Reversed && t.Request.NoRollback):
		t.op.Phase = PhaseTidy
	case waited >= patience && work == 0 && len(t.Todo) == 0:
		// Every member is as it should be; a rollback would only need more hosts.
		t.fail(reason)
		t.op.Phase = PhaseTidy
	case waited >= patience:
		t.fail(reason)
	case launching > 0:
	case len(hosts.That(Settling)) > 0:
		for _, host := range hosts.That(Settling) {
			t.round.Next.Wake = earlier(t.round.Next.Wake, host.ReadyAt)
		}
	case coming > 0 && !onlyBlocked && len(t.Request.Alarms) == 0:
		if len(hosts) > 0 {
			t.sayOnce("Waiting for a host: %s.", hosts.Describe("is"))
		}
		waiter := Waiter{Operation: t.op.ID, Choice: t.Hosts}
		t.round.Next = Decision{Await: waiter.Knowing(t.seen.Hosts), Wake: t.now.Add(min(idleLook, patience-waited))}
	}
}

func (t *roll) sayOnce(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); len(t.op.Log) == 0 || t.op.Log[len(t.op.Log)-1].Text != text {
		t.op.Say(t.now, "%s", text)
	}
}
