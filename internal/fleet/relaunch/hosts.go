package relaunch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// Candidates are the hosts that an operation might use, in any zone.
func (s Survey) Candidates(ask *Relaunch) fleet.Hosts {
	choice := s.UsualHosts(s.Type.Name)
	if ask.Declared != nil {
		choice = ask.Declared.choice(choice, s)
	}
	choice.Zones, choice.Listed = nil, slices.Concat(choice.Listed, ask.Request.All())
	return s.Hosts.Where(func(h fleet.HostView) bool { return choice.Allows(h.Host) })
}

func (p *planner) checkNamedHosts() *fleet.Error {
	want, group, named := p.job.Want, p.spec.Placement.ResourceGroup, p.ask.Request.All()
	if p.ask.Declared != nil {
		named = p.declaredHosts()
	}
	for _, id := range named {
		host, listed := p.survey.Hosts.Find(id)
		switch {
		case !want.OnHost:
			return fleet.Errorf(fleet.InvalidInput, "%s does not run on a Dedicated Host.", cmp.Or(string(p.spec.ID), "A "+want.Type)).Try("Leave out %s.", advice.Host)
		case !listed:
			return fleet.Errorf(fleet.NotFound, "There is no host %s in %s.", id, p.op.Region)
		case !host.Takes(want.Type):
			return fleet.Errorf(fleet.InvalidInput, "%s is a %s host, so it cannot take a %s.", id, host.Status().Type, want.Type).Try("Name another host, or that type with %s.", advice.Type)
		case p.op.Kind == operation.KindLaunch && !slices.Contains(want.Hosts.Zones, host.Zone):
			return fleet.Errorf(fleet.InvalidInput, "%s is in %s, but %s can be launched only in %s. Name a host there, or a subnet in the host's zone.", id, host.Zone, p.job.Subject(), fleet.List(want.Hosts.Zones))
		case host.Zone != p.spec.Placement.Zone && p.job.Strategy != fleet.Surge && p.op.Kind != operation.KindLaunch:
			return fleet.Errorf(fleet.InvalidInput, "%s is in %s, but the disks and interfaces of %s are in %s.", id, host.Zone, p.spec.ID, p.spec.Placement.Zone).Try("Name a host there, or use %s.", advice.Strategy.To(fleet.Surge))
		case p.job.Strategy == fleet.Surge && !slices.Contains(want.Hosts.Zones, host.Zone):
			return fleet.Errorf(fleet.InvalidInput, "%s is in %s, where %s has no subnet like that of %s, or the instance has several interfaces. Name a host in %s.", id, host.Zone, p.spec.VPC, p.spec.ID, fleet.List(want.Hosts.Zones))
		case group == "" && host.InResourceGroup && id != p.survey.OwnHostID():
			return fleet.Errorf(fleet.InvalidInput, "%s is in a host resource group, and can be reached only through it. Name another host.", id)
		case group != "" && !slices.Contains(p.survey.Members, id):
			return fleet.Errorf(fleet.InvalidInput, "%s is not in %s, through which %s is placed. Add the host to the resource group first.", id, group, p.job.Subject())
		case p.survey.ManagedOnly && !host.Tags.Managed() && id != p.survey.OwnHostID():
			return fleet.Errorf(fleet.NotManaged, "%s lacks the tag %s=true, so the deployed stack may not use it.", id, fleet.TagManaged).Try("Add the tag, or use %s.", advice.Engine.To("local"))
		}
	}
	return nil
}

// findHosts settles which hosts the job may use, and makes sure that waiting
// or consent will bring one.
func (p *planner) findHosts() *fleet.Error {
	job, choice := p.job, &p.job.Want.Hosts
	if job.Strategy == fleet.Surge && len(p.spec.Interfaces) == 1 && job.Want.OnHost && p.ask.Declared == nil {
		job.Subnets = subnetsLike(p.spec.Interfaces[0].Subnet, p.survey.Subnets)
		choice.Zones = slices.Concat(choice.Zones, slices.DeleteFunc(slices.Sorted(maps.Keys(job.Subnets)), func(zone string) bool { return zone == p.spec.Placement.Zone }))
	}
	if problem := p.checkNamedHosts(); problem != nil {
		return problem
	}
	if !job.Want.OnHost {
		if job.Want.Type != p.spec.Type && !slices.Contains(p.survey.Type.Zones, p.spec.Placement.Zone) {
			return p.notOffered()
		}
		return nil
	}
	if named := p.ask.Request.All(); len(named) > 0 {
		choice.Listed, choice.Pool, choice.AutoPlacement = named, "", false
	}
	pool, declared := p.survey.Pool(), p.ask.Declared
	model := p.survey.KnownHost().HostModel
	if declared != nil {
		*choice = declared.choice(*choice, p.survey)
		pool, model.Tags = choice.Pool, declared.AllTags(model.Tags, false).Users()
	}
	if earlier := p.survey.Earlier; earlier != nil && len(p.ask.Request.All()) == 0 && p.survey.mayReturnTo(earlier.Host) {
		choice.Listed = append(slices.Clone(choice.Listed), earlier.Host)
	}
	p.avoidHosts()

	usable := choice.Among(p.survey.Hosts, job.Operation).Where(p.willComeFree)
	slices.SortStableFunc(usable, func(a, b fleet.HostView) int { return soonest(a) - soonest(b) })
	if own := p.spec.Placement.Host; own != "" && slices.Contains(usable.IDs(), own) {
		job.Search.Reserved = []fleet.HostID{own}
	}
	if len(usable) > 0 && !slices.Contains(job.Search.Reserved, usable[0].ID) {
		job.Search.Reserved = slices.Insert(job.Search.Reserved, 0, usable[0].ID)
	}
	job.Search.Purchase = capacity.Purchase{
		Consent:   p.ask.Request.MaxNewHosts,
		Zones:     slices.DeleteFunc(slices.Clone(choice.Zones), func(zone string) bool { return !slices.Contains(p.survey.Type.Zones, zone) }),
		HostModel: model.ForOperation(pool, p.spec.Tags.Managed()),
		Optional:  len(usable) > 0,
	}
	switch {
	case len(usable.That(fleet.Ready, fleet.Settling, fleet.Unavailable)) > 0:
		job.Search.SpareReady = true
	case declared != nil && len(usable) > 0:
		// Its consent stands from one change to the next, and would buy a host at each to save a wait.
	case job.Search.Purchase.Allowed():
		job.Route = slices.Insert(job.Route, 0, operation.PhaseAllocate)
	case len(usable) == 0 && !p.mayWaitForAnything():
		return p.noHost()
	}
	return nil
}

func (p *planner) ownHost() fleet.HostView {
	own, _ := p.survey.Hosts.Find(p.survey.OwnHostID())
	return own
}

// mayWaitForAnything reports whether the job may begin with no host in sight:
// the Mac is already down, so there is nothing to lose, and its pool's budget
// may replace a failed host. A new Mac waits for any host that has not failed, since
// the one that is there may be terminated by the same Terraform apply.
func (p *planner) mayWaitForAnything() bool {
	if p.op.Kind == operation.KindLaunch {
		return slices.ContainsFunc(p.survey.Hosts, func(h fleet.HostView) bool { return p.job.Want.Hosts.Allows(h.Host) && !h.Readiness.Lost() })
	}
	down := p.ask.Saved != nil || p.ask.RebootFirst || p.op.Kind == operation.KindStart
	own := p.ownHost()
	return p.ask.Saved != nil || down && (own.Readiness == fleet.Unavailable || own.Failed() && own.Pool() != "")
}

func (p *planner) avoidHosts() {
	job, choice, own := p.job, &p.job.Want.Hosts, p.spec.Placement.Host
	macOS := ""
	if p.survey.Image != nil {
		macOS = p.survey.Image.MacOS()
	}
	for _, host := range choice.Among(p.survey.Hosts, job.Operation) {
		// A scrub updates the firmware (H14), so it matters only on a host that is past its scrub.
		switch scrubbed := host.Readiness == fleet.Ready || host.Readiness == fleet.Settling; {
		case scrubbed && p.survey.Firmware[host.ID].TooOldFor(macOS):
			job.Warnings = append(job.Warnings, string(host.ID)+" is not used: its firmware cannot boot macOS "+macOS+".")
		case slices.Contains(p.survey.Avoid, host.ID) && len(p.ask.Request.All()) == 0 && job.Strategy != fleet.Swap:
			job.Warnings = append(job.Warnings, string(host.ID)+" is not used: "+string(job.Want.Image)+" failed on it, and boots elsewhere. Name that host to try it anyway.")
		default:
			continue
		}
		choice.Avoid = append(choice.Avoid, host.ID)
	}
	others := choice.Among(p.survey.Hosts, job.Operation).Where(func(h fleet.HostView) bool { return h.ID != own && p.willComeFree(h) })
	surge := job.Strategy == fleet.Surge && fleet.IsMac(p.spec.Type) && p.spec.State != fleet.Stopped
	if own != "" && (surge || p.ask.Evacuate || p.ask.RebootFirst && len(others) > 0) {
		choice.Avoid = append(choice.Avoid, own)
	}
}

// willComeFree reports whether a host is free, or will be with no help from anyone.
func (p *planner) willComeFree(host fleet.HostView) bool {
	switch host.Readiness {
	case fleet.Ready, fleet.Settling, fleet.Scrubbing:
		return host.Mac() || host.Readiness == fleet.Scrubbing || host.Slots[p.job.Want.Type] > 0 || host.ID == p.spec.Placement.Host
	case fleet.Occupied:
		return slices.ContainsFunc(host.Instances, func(id fleet.InstanceID) bool {
			state := p.survey.Occupants[id]
			return id == p.spec.ID && p.job.Strategy != fleet.Surge || state != "" && !state.Up()
		})
	case fleet.Unavailable:
		if p.op.Kind == operation.KindLaunch {
			// It may be between the Mac that has just gone and its scrub (H4).
			return host.Idle()
		}
		// The stop frees the capacity that AWS has reserved for the instance (H16).
		standIn, _ := p.survey.Hosts.StandIn(p.spec.Placement.Host)
		return host.ID == standIn.ID && p.job.Strategy != fleet.Surge
	default:
		return false
	}
}

func soonest(host fleet.HostView) int {
	return slices.Index([]fleet.Readiness{fleet.Ready, fleet.Settling, fleet.Unavailable, fleet.Scrubbing, fleet.Occupied}, host.Readiness)
}

func (p *planner) notOffered() *fleet.Error {
	kind, where := p.survey.Type, "It is offered nowhere in "+p.op.Region+"."
	if len(kind.Zones) > 0 {
		where = "It is offered in " + fleet.List(kind.Zones) + "."
	}
	return fleet.Errorf(fleet.NotOffered, "%s is not offered in %s, where %s is. %s", kind.Name, cmp.Or(fleet.List(p.job.Want.Hosts.ZonesOr(p.spec.Placement.Zone)), "any zone"), p.job.Subject(), where)
}

func (p *planner) noHost() *fleet.Error {
	want := p.job.Want
	allowed := p.survey.Hosts.Where(func(h fleet.HostView) bool { return want.Hosts.Allows(h.Host) })
	remedy := advice.New("Name a host with %s, give hosts the instance's %s tag, or allow a new one, billed for 24 hours, with %s.", advice.Host, fleet.TagPool, advice.MaxNewHosts.To(1))
	if p.ask.Declared != nil {
		remedy = advice.New("Name a host with %s or %s, or allow a new one, billed for 24 hours, with %s.", advice.Host, advice.Pool, advice.MaxNewHosts.To(1))
	}
	switch {
	case len(allowed) == 0 && len(p.job.Search.Purchase.Zones) == 0:
		return p.notOffered()
	case len(allowed) == 0:
		return fleet.Errorf(fleet.NoCapacity, "No free %s host is allowed for %s in %s.", want.Type, p.job.Subject(), fleet.List(want.Hosts.Zones)).Try("%s", remedy).Then("%s", strings.Join(p.job.Warnings, "\n"))
	case len(allowed.Where(fleet.HostView.Failed)) == len(allowed):
		return fleet.Errorf(fleet.HostFailed, "%s has no host to go to: %s.", cmp.Or(string(p.spec.ID), "The new Mac"), allowed.Describe("is")).Try("%s", remedy)
	}
	for _, host := range allowed {
		if host.ClaimedBy != "" && host.ClaimedBy != p.job.Operation && p.willComeFree(host) {
			return fleet.Errorf(fleet.NoCapacity, "Operation %s is counting on %s, the only host for %s.", host.ClaimedBy, host.ID, p.spec.ID).Try("%s", remedy)
		}
	}
	return fleet.Errorf(fleet.NoCapacity, "%s has no host to go to: %s.", cmp.Or(string(p.spec.ID), "The new Mac"), allowed.Describe("is")).Try("%s", remedy)
}
