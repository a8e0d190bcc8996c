package account

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim/scenario"
	"github.com/macwarden/macwarden/internal/sim/wire"
)

const (
	minimumAllocation = 24 * time.Hour
	// falseDawn is how long a host still says "available" when its scrub is due (H4).
	falseDawn = 30 * time.Second
	// quotaLag is how long a released host counts against the quota (H11).
	quotaLag = 5 * time.Minute
	// listedFor is how long what is released or terminated is still described (H9, I2).
	listedFor = time.Hour
)

type host struct {
	*resource
	instanceType string
	zone         *zone
	state        types.AllocationState
	allocated    time.Time
	released     time.Time
	token        string
	occupant     *instance
	group        *resourceGroup
	// scrubbing is true from the moment an instance leaves, whatever state says.
	scrubbing, settling bool
	next                *transition
	firmware            []string
	cannotBoot          []string
	noCapacity          bool
	autoPlacement       bool
	recovery            bool
	maintenance         types.HostMaintenance
	// degraded is set if it has failed without taking its instance down, which
	// then has the capacity of standIn reserved (H16).
	degraded    bool
	standIn     *host
	reservedFor *instance
	// retiring is set once its retirement has been announced.
	retiring bool
	recorded Phase
	// billed is its time on the bill up to the moment metered.
	billed  time.Duration
	metered time.Time
	// described is how a copied host looks until it first changes.
	described *types.Host
}

func (a *Account) addHost(id, instanceType string, z *zone, initial tags) *host {
	h := &host{
		resource: a.newResource(hostKind, id, initial), instanceType: instanceType, zone: z,
		state: types.AllocationStateAvailable, allocated: a.time.Now(), metered: a.time.Now(), firmware: a.freshFirmware(),
		maintenance: types.HostMaintenanceOn,
	}
	a.hosts = append(a.hosts, h)
	a.hostByID[h.id] = h
	a.views.hosts.add(a, h.resource, h.view)
	a.views.macHosts.add(a, h.resource, func() types.MacHost {
		return types.MacHost{HostId: &h.id, MacOSLatestSupportedVersions: h.firmware}
	})
	return h
}

func (h *host) phase() Phase {
	switch {
	case !h.released.IsZero():
		return Released
	case h.scrubbing:
		return Scrubbing
	case h.state == types.AllocationStatePermanentFailure:
		return Failed
	case h.state != types.AllocationStateAvailable:
		return Phase(h.state)
	case h.occupant != nil:
		return Occupied
	case h.settling:
		return Settling
	}
	return Free
}

func (h *host) showsCapacity() bool { return h.phase() == Settling && !h.noCapacity || h.takesLaunch() }
func (h *host) takesLaunch() bool   { return h.phase() == Free && !h.noCapacity && h.reservedFor == nil }

// changeHost applies a change so that reads, the timeline and events all learn of it.
func (a *Account) changeHost(h *host, change func()) {
	h.willChange()
	before := h.state
	h.billed, h.metered = a.billedFor(h), a.time.Now()
	change()
	h.described = nil
	a.recordHost(h)
	if h.state != before && !a.assume.NoHostEvents {
		a.emit("aws.ec2", "EC2 Dedicated Host State-change Notification", detail{"host-id": h.id, "state": h.state}, h.arn)
	}
}

// vacate starts the scrub that follows each stop and termination (H2).
func (a *Account) vacate(h *host) {
	healthy := h.state == types.AllocationStateAvailable
	a.changeHost(h, func() { h.occupant, h.scrubbing = nil, healthy })
	if !healthy {
		a.collect(h)
		return
	}
	scrub := a.timingsOf(h.instanceType).scrub
	if given := a.scenario.Timings.Scrubs; a.scrubs < len(given) {
		scrub = time.Duration(given[a.scrubs])
	}
	a.scrubs++
	dawn := min(falseDawn, scrub)
	h.next = a.after(dawn, func() { a.scrub(h, scrub-dawn) })
}

func (a *Account) scrub(h *host, left time.Duration) {
	a.changeHost(h, func() { h.state, h.scrubbing = types.AllocationStatePending, true })
	h.next = a.after(left, func() {
		a.changeHost(h, func() {
			h.state, h.scrubbing, h.settling = types.AllocationStateAvailable, false, true
			h.firmware = a.freshFirmware()
		})
		h.next = a.after(time.Duration(a.scenario.Timings.Settle), func() {
			a.changeHost(h, func() { h.settling = false })
		})
		a.autoRelease(h)
	})
}

// checkAllocation gives the three refusals of H11.
func (a *Account) checkAllocation(instanceType string, z *zone, quantity int) error {
	if !scenario.IsMac(instanceType) || !z.offering(instanceType) {
		return wire.Errorf("UnsupportedHostConfiguration", "The requested configuration is currently not supported: %s in %s.", instanceType, z.name)
	}
	if quota, limited := a.scenario.Quotas[family(instanceType)]; limited {
		held := 0
		for _, h := range a.hosts {
			if h.instanceType == instanceType && (h.released.IsZero() || a.time.Now().Sub(h.released) < quotaLag) {
				held++
			}
		}
		if held+quantity > quota {
			return wire.Errorf("HostLimitExceeded", "You have requested more hosts than your current limit of %d allows for %s.", quota, family(instanceType))
		}
	}
	if z.capacity != nil && *z.capacity < quantity {
		a.audit.hostsWithheld = true
		return serverError("InsufficientHostCapacity", "Insufficient capacity for %s in %s.", instanceType, z.name)
	}
	return nil
}

// allocate adds a host for which checkAllocation has found room.
func (a *Account) allocate(instanceType string, z *zone, initial tags, by actor) *host {
	if z.capacity != nil {
		*z.capacity--
	}
	h := a.addHost("", instanceType, z, initial)
	a.totals.HostsAllocated++
	if by == product {
		a.auditAllocation(h)
	}
	return h
}

func (a *Account) checkRelease(h *host) *wire.Error {
	switch {
	case !h.released.IsZero():
		return wire.Errorf("Client.InvalidHostID.NotFound", "Dedicated host '%s' has already been released.", h.id)
	case h.occupant != nil, h.reservedFor != nil:
		return wire.Errorf("Client.InvalidHost.Occupied", "Dedicated host '%s' cannot be released as it is occupied.", h.id)
	case a.time.Now().Sub(h.allocated) < minimumAllocation && h.state != types.AllocationStatePermanentFailure:
		return wire.Errorf("Client.HostMinAllocationPeriodUnexpired", "Unable to release Dedicated Host %s. %s hosts must be allocated to your AWS account for at least 24 hour(s). You can release this host any time after %s.",
			h.id, h.instanceType, h.allocated.Add(minimumAllocation).Format(time.RFC3339))
	case (h.scrubbing || h.state == types.AllocationStatePending) && !a.assume.ReleaseWhilePending:
		return wire.Errorf("Client.InvalidHostState", "Dedicated host '%s' cannot be released while it is pending.", h.id)
	}
	return nil
}

func (a *Account) release(h *host) {
	h.next.cancel()
	a.changeHost(h, func() {
		if h.state == types.AllocationStatePermanentFailure {
			h.state = types.AllocationStateReleasedPermanentFailure
		} else {
			h.state = types.AllocationStateReleased
		}
		h.released, h.group, h.scrubbing = a.time.Now(), nil, false
	})
	a.totals.HostsReleased++
	a.time.After(listedFor, h.remove)
}

func (a *Account) occupy(h *host, i *instance) {
	i.willChange()
	i.host = h
	a.changeHost(h, func() { h.occupant = i })
}
