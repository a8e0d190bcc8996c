package asg

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
	"github.com/macwarden/macwarden/internal/fleet/rollout/zones"
)

// planSupply refuses a refresh that hosts and the floor rule out, and settles
// what to buy. What waiting cures is never refused.
func (r *Refresh) planSupply(op *Operation, survey Survey) *fleet.Error {
	request, group := r.Request, survey.Group
	desired, owed := r.Overrides.Owner.Desired, r.Overrides.Owner.Desired > r.Overrides.Set.Desired
	floor, headroom := request.Floor(desired), request.Ceiling(desired)-desired
	replacing, counted := 0, 0
	for _, member := range group.Members {
		if outdated, ok := r.Todo[member.ID]; ok && member.Counts() {
			counted++
			if outdated.Swap == nil {
				replacing++
			}
		}
		if host := survey.Instances[member.ID].Placement.Host; host != "" {
			r.Supply.Old = append(r.Supply.Old, host)
		}
	}
	if counted == 0 && !owed || desired == 0 {
		return nil
	}
	noRoom := floor >= desired && counted > 0
	lower := advice.New("lower %s", advice.MinHealthy)
	if request.Strategy == fleet.Surge {
		lower = advice.New("leave out %s", advice.Strategy.To(fleet.Surge))
	}
	switch {
	case noRoom && headroom == 0:
		raise := advice.New("Raise %s", advice.MaxHealthy)
		if request.Strategy == fleet.Replace {
			raise = advice.New("Leave out %s", advice.Strategy.To(fleet.Replace))
		}
		return fleet.Errorf(fleet.NoCapacity, "All %d of the group %q must stay in service, and it may have no more than that.", desired, group.Name).Try("%s, or %s.", raise, lower)
	case (replacing > 0 || noRoom) && (slices.Contains(group.Suspended, "Launch") || slices.Contains(group.Suspended, "Terminate")):
		return fleet.Errorf(fleet.InvalidInput, "The group %q has Launch or Terminate suspended, so its members cannot be replaced. Run: aws autoscaling resume-processes --auto-scaling-group-name %s --scaling-processes Launch Terminate", group.Name, fleet.ShellWord(group.Name))
	case !r.Target.OnHost():
		return nil
	}

	places := r.places(op.ID, group, survey.Hosts, survey.Occupants)
	staying := r.stayingElsewhere(group, survey.Hosts)
	have, ready := staying, 0
	for _, place := range places {
		have, ready = have+place.Total, ready+place.Free
	}
	supply := &r.Supply
	// A group that is short of hosts by its owner's choice can still be swapped, as far as its floor allows.
	supply.Lasting = max(0, desired-have)
	if supply.Needed = supply.Lasting; replacing == 0 {
		supply.Needed = min(supply.Lasting, max(0, floor+1-have))
	}
	if counted == 0 {
		supply.Needed = 0
	}
	if !owed {
		supply.Lasting = supply.Needed
	}
	if noRoom && have <= desired && counted > 0 && !r.migrates(survey) {
		supply.Needed = desired - have + 1
	}
	if supply.Needed > request.MaxNewHosts {
		why := fmt.Sprintf("The group %q wants %s, and has %s for them.", group.Name, fleet.Count(desired, r.Target.Type+" instance"), fleet.Count(have, "host"))
		if supply.Lasting == 0 {
			why = fmt.Sprintf("All %d of the group %q must stay in service, and it has no spare host to launch on first.", desired, group.Name)
			return fleet.Errorf(fleet.NoCapacity, "%s", why).Try("Allow a new one, billed for 24 hours, with %s, or %s.", advice.MaxNewHosts.To(1), lower)
		}
		return fleet.Errorf(fleet.NoCapacity, "%s", why).Try("Allow new ones, each billed for 24 hours, with %s.", advice.MaxNewHosts.To(supply.Needed))
	}
	useful := replacing
	if noRoom {
		useful = counted
	}
	supply.Wanted = min(request.MaxNewHosts, max(supply.Needed, supply.Lasting, min(useful, headroom)-ready))
	supply.Spare, supply.Zones = ready+supply.Wanted, map[string]int{}
	for _, zone := range group.Zones {
		if slices.Contains(survey.Type.Zones, zone) {
			supply.Zones[zone] = places[zone].Total
		}
	}
	if planned := supply.Wanted; r.Total > 0 {
		// The members that are on hosts of their own type can do without any until they are replaced.
		if supply.Wanted = min(planned, max(supply.Needed, supply.Lasting)); r.migrates(survey) {
			supply.Wanted = 0
		}
		supply.Later = planned - supply.Wanted
		r.reachHosts(request.Gate(r.Gate, r.Total))
	}
	old := survey.Hosts.Where(func(h fleet.HostView) bool { return slices.Contains(supply.Old, h.ID) })
	supply.HostModel = old.Model().ForOperation(group.Tags[fleet.TagPool], group.Tags.Managed())
	return nil
}

// reachHosts wants the hosts that the rollout has come to need before a gate, and reports whether there are any.
func (r *Refresh) reachHosts(gate rollout.Gate) bool {
	reach := r.Request.Reach(gate, r.Overrides.Owner.Desired, r.Total-len(r.Todo))
	if reach >= r.Total && !gate.Canary {
		// A group that is short of members needs more than it has to change.
		reach = math.MaxInt32
	}
	return len(r.Supply.Zones) > 0 && r.Supply.Reach(reach)
}

// reachHostForDead wants a planned host early, for a member that has died before the rollout reached it.
func (r *reconciler) reachHostForDead(l *layout) bool {
	supply := &r.Supply
	// A host that was just bought may not be listed yet (I3).
	if !l.stranded || r.Contained || supply.Later == 0 || len(supply.Zones) == 0 || r.Marks.Within("bought", 2*fleet.StaleFor, r.now) {
		return false
	}
	supply.Wanted, supply.Later = supply.Wanted+1, supply.Later-1
	return true
}

// replanSupply counts the hosts of a new type again, since the group may have grown, or a host
// gone, while the rollout stood at a gate. Too few would strand it halfway.
func (r *Refresh) replanSupply(op *Operation, survey Survey, now time.Time) *fleet.Error {
	// A host that was just bought may not be listed yet (I3).
	if r.Supply.Later == 0 && len(r.Supply.Bought) == 0 || len(r.Tasks) > 0 || r.Contained || !r.migrates(survey) || r.Marks.Within("bought", fleet.SettingLag, now) {
		return nil
	}
	rest, bought := *r, len(r.Supply.Bought)
	rest.Supply = capacity.Supply{}
	rest.Request.MaxNewHosts = fleet.MaxGroupHosts
	rest.aimAt(survey, now, r.isOutdated)
	if problem := rest.planSupply(op, survey); problem != nil {
		return problem
	}
	needed := bought + rest.Supply.Needed
	if needed > r.Request.MaxNewHosts {
		return fleet.Errorf(fleet.NoCapacity, "The group %q now wants %s, which takes %s in all.", r.Request.Group, fleet.Count(r.Overrides.Owner.Desired, r.Target.Type+" instance"), fleet.Count(needed, "new host")).
			Try("Ask again with %s.", advice.MaxNewHosts.To(needed))
	}
	later := needed - r.Supply.Wanted
	r.Supply.Spare += max(0, later) - r.Supply.Later
	r.Supply.Needed, r.Supply.Lasting, r.Supply.Later = needed, needed, max(0, later)
	return nil
}

// noteOldFirmware warns of the idle hosts that cannot boot the target. Auto Scaling cannot be told to avoid one (G1, H14).
func (r *Refresh) noteOldFirmware(survey Survey) {
	macOS := survey.Images[r.Target.Image].MacOS()
	old := r.Hosts.Among(survey.Hosts, "").That(fleet.Ready, fleet.Settling).Where(func(h fleet.HostView) bool { return survey.Firmware[h.ID].TooOldFor(macOS) })
	if len(old) > 0 && r.MovesHosts() {
		r.Notes = append(r.Notes, fmt.Sprintf("The firmware of %s cannot boot macOS %s, so a member that the group launches there will fail. Release such a host first, or start and stop any Mac on it: a scrub updates the firmware.", fleet.List(old.IDs()), macOS))
	}
}

// migrates reports whether some outdated members are on hosts that the target
// cannot use. Those serve while the target's own hosts fill.
func (r *Refresh) migrates(survey Survey) bool {
	for id := range r.Todo {
		if host, _ := survey.Hosts.Find(survey.Instances[id].Placement.Host); !r.Hosts.Allows(host.Host) {
			return true
		}
	}
	return false
}

// places counts, by zone, the hosts of the aim.
func (r *Refresh) places(operation fleet.OperationID, group fleet.Group, hosts fleet.Hosts, occupants map[fleet.InstanceID]fleet.InstanceState) map[string]zones.Room {
	members := map[fleet.InstanceID]fleet.Member{}
	for _, member := range group.Members {
		members[member.ID] = member
	}
	places := map[string]zones.Room{}
	for _, host := range hosts {
		if !r.Hosts.Allows(host.Host) || host.Readiness.Lost() {
			continue
		}
		p := places[host.Zone]
		for _, id := range host.Instances {
			member, ours := members[id]
			switch state, known := occupants[id]; {
			case member.Counts():
				p.Total++
			case ours && (!member.Standby() || r.policy(member) == PolicyTerminate), !ours && known && !state.Up():
				p.Total, p.Coming = p.Total+1, p.Coming+1
			}
		}
		slots := max(1, host.Slots[r.Hosts.Type])
		switch {
		case host.Readiness == fleet.Ready && (host.ClaimedBy == "" || host.ClaimedBy == operation):
			p.Total, p.Free, p.Ready = p.Total+slots, p.Free+slots, append(p.Ready, host.ID)
		case host.Readiness == fleet.Ready, host.Readiness == fleet.Settling, host.Readiness == fleet.Scrubbing:
			p.Total, p.Coming = p.Total+slots, p.Coming+slots
		}
		places[host.Zone] = p
	}
	return places
}

// onUsableHost tells the instances that are on a working host of the aim's.
func (r *Refresh) onUsableHost(hosts fleet.Hosts) map[fleet.InstanceID]bool {
	onUsableHost := map[fleet.InstanceID]bool{}
	for _, host := range hosts {
		for _, id := range host.Instances {
			onUsableHost[id] = r.Hosts.Allows(host.Host) && !host.Readiness.Lost()
		}
	}
	return onUsableHost
}

// stayingElsewhere counts the members that are to stay, on hosts that the aim cannot use.
func (r *Refresh) stayingElsewhere(group fleet.Group, hosts fleet.Hosts) int {
	placed := r.onUsableHost(hosts)
	n := 0
	for _, member := range group.Members {
		if outdated, ok := r.Todo[member.ID]; member.Counts() && !placed[member.ID] && (!ok || outdated.Swap != nil) {
			n++
		}
	}
	return n
}

// BuyHosts decides the next step of buying a refresh's hosts. When that is over
// it moves the operation on, and decides nothing.
func (r *Refresh) BuyHosts(op *Operation, now time.Time) action.Decision {
	supply, group := &r.Supply, r.Target.Source.Placement.ResourceGroup
	goesOn := op.WindDown == nil && r.Cause == nil
	waits := goesOn && now.Before(supply.Shortage.NextTry)
	switch order, due := supply.Next(r.Target.Type, capacity.Consent{Operation: op.ID, Limit: r.Request.MaxNewHosts}, goesOn && !waits); {
	case due:
		order.Why, order.Model.AutoPlacement = "for the group "+op.Target, r.Hosts.AutoPlacement
		return action.Decision{Do: action.BuyHost{Order: order}, Then: func(outcome action.Outcome) {
			r.Cause = cmp.Or(supply.Record(order, outcome.Refusals, fleet.HostID(outcome.ID), op.Timing.WaitForCapacity.D(), now, func(text string) { op.Say(now, "%s", text) }), r.Cause)
			if outcome.ID != "" {
				r.Marks.Set("bought", outcome.At)
			}
		}}
	case group != "" && supply.Joined < len(supply.Bought):
		return r.joinHost(op, group, now)
	case waits:
		return action.Decision{Wake: supply.Shortage.NextTry}
	case !goesOn && !r.Overrides.Active:
		op.Phase = operation.PhaseFinish
	default:
		op.Phase = operation.PhasePrepare
	}
	return action.Decision{}
}

func (r *Refresh) joinHost(op *Operation, group string, now time.Time) action.Decision {
	supply := &r.Supply
	if at, refused := r.Marks["join refused"]; refused && now.Sub(at) < op.Timing.Soon() {
		return action.Decision{Wake: at.Add(op.Timing.Soon())}
	}
	host := supply.Bought[supply.Joined]
	return action.Decision{Do: action.JoinResourceGroup{Group: group, Host: host}, Then: func(outcome action.Outcome) {
		switch refusal := outcome.Refusal; {
		case refusal == nil:
			supply.Joined++
			r.Hosts.Listed = append(r.Hosts.Listed, host)
		case now.Sub(r.Marks["bought"]) < refusal.JoinPatience()*time.Duration(supply.Joined+1):
			r.Marks.Set("join refused", now)
		default:
			r.Cause = cmp.Or(r.Cause, refusal.Failure(fleet.Failed, fmt.Sprintf("%s could not be added to %s", host, group)))
			supply.Joined, supply.Idle = len(supply.Bought), supply.Bought
		}
	}}
}
