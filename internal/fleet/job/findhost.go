package job

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// A Search is a job's hunt for a host.
type Search struct {
	// Since is when the wait began; refused launches do not restart it.
	Since time.Time `json:"since,omitzero"`
	// Chosen is the host of the present attempt, in Zone.
	Chosen fleet.HostID `json:"chosen,omitempty"`
	Zone   string       `json:"zone,omitempty"`
	// Token is set while a launch may have been sent.
	Token string `json:"token,omitempty"`
	// Refused holds when each host last refused; the empty id stands for none.
	Refused     map[fleet.HostID]time.Time `json:"refused,omitempty"`
	LastRefusal string                     `json:"lastRefusal,omitempty"`
	// Rejections counts the refusals that did not look like a host's.
	Rejections int `json:"rejections,omitempty"`
	// Vacated is the host that the job emptied at VacatedAt.
	Vacated   fleet.HostID `json:"vacated,omitempty"`
	VacatedAt time.Time    `json:"vacatedAt,omitzero"`
	// Reserved are the hosts that were counted on when the job was planned.
	Reserved []fleet.HostID `json:"reserved,omitempty"`
	// SpareReady is set if the job is not expected to wait for a scrub.
	SpareReady bool              `json:"spareReady,omitempty"`
	Purchase   capacity.Purchase `json:"purchase,omitzero"`
}

func (s *Search) vacate(host fleet.HostID, now time.Time) { s.Vacated, s.VacatedAt = host, now }

func (s *Search) succeed() {
	s.Since, s.Token, s.Refused, s.LastRefusal, s.Vacated = time.Time{}, "", nil, "", ""
}

// notBefore is the first moment at which a host that looks ready is worth a try.
func (r *reconciler) notBefore(host fleet.HostView) time.Time {
	at := host.ReadyAt
	if refused, ok := r.Search.Refused[host.ID]; ok {
		at = fleet.Later(at, refused.Add(r.timing.Poll.D()))
	}
	// A Mac host looks free in the moments before its scrub begins (H4).
	if host.ID == r.Search.Vacated && host.Mac() && host.LeftPending.Before(r.Search.VacatedAt) {
		at = fleet.Later(at, r.Search.VacatedAt.Add(min(r.timing.Settle.D(), fleet.BeforeScrub)))
	}
	return at
}

func (r *reconciler) findHost() action.Decision {
	if r.Search.Since.IsZero() {
		r.Search.Since = r.now
	}
	if instance, _ := r.current(); r.Route[1] == operation.PhaseStart && (instance.State.Up() || instance.State.Ending()) {
		return r.next()
	}
	if r.windDown != nil && (r.Cause == nil || r.windDown.Code == fleet.Cancelled) {
		return r.suspend(r.windDown)
	}
	deadline := r.Search.Since.Add(r.timing.Timeout.D())
	if !r.Want.OnHost {
		return r.retryWithoutHost(deadline)
	}
	hosts := r.allowedHosts()
	if reason := r.reasonToStandDown(); reason != nil {
		return r.fail(reason)
	}
	usable := hosts.That(fleet.Ready, fleet.Settling).Where(func(h fleet.HostView) bool {
		return h.Mac() || h.Slots[r.Want.Type] > 0
	})
	// The host that has gone longest without refusing comes first, then the old one.
	slices.SortStableFunc(usable, func(a, b fleet.HostView) int {
		return cmp.Or(r.notBefore(a).Compare(r.notBefore(b)), r.preference(a)-r.preference(b))
	})
	expired := !r.now.Before(deadline)
	switch {
	case len(usable) > 0 && !r.notBefore(usable[0]).After(r.now) && (!expired || r.Search.LastRefusal == ""):
		return r.choose(usable[0])
	case r.noHostCanCome(hosts):
		return r.noHostLeft(hosts)
	case expired:
		return r.suspend(r.hostTimeout(hosts))
	case len(usable) > 0:
		if !usable[0].LeftPending.IsZero() && usable[0].Readiness == fleet.Settling {
			r.sayOnce("%s has finished its scrub; letting it settle.", usable[0].ID)
		}
		return action.Decision{Wake: fleet.Earlier(fleet.Earlier(r.notBefore(usable[0]), deadline), r.now.Add(4*r.timing.Poll.D()))}
	case len(hosts) == 0 || r.now.Sub(r.Search.Purchase.At) < fleet.StaleFor:
		return r.poll()
	}
	r.sayOnce("Waiting for a host: %s.", hosts.Describe("is"))
	waiter := fleet.Waiter{Operation: r.Operation, Choice: r.Want.Hosts}
	return action.Decision{Await: waiter.Knowing(r.seen.Hosts), Wake: fleet.Earlier(deadline, r.now.Add(fleet.LongestSleep))}
}

func (r *reconciler) preference(host fleet.HostView) int {
	switch {
	case host.ID == r.Old.Placement.Host:
		return 0
	case host.ClaimedBy == r.Operation:
		return 1
	}
	return 2
}

func (r *reconciler) choose(host fleet.HostView) action.Decision {
	take := func(string) {
		r.Search.Chosen, r.Search.Zone = host.ID, host.Zone
		r.next()
	}
	if host.ClaimedBy != r.Operation {
		return action.Call(action.ClaimHost{Host: host.ID}, take, func(*fleet.Refusal) {})
	}
	take("")
	return action.Decision{}
}

func (r *reconciler) retryWithoutHost(deadline time.Time) action.Decision {
	refused, ok := r.Search.Refused[""]
	switch {
	case ok && !r.now.Before(deadline):
		return r.suspend(fleet.Errorf(fleet.HostTimeout, "EC2 had no room for a %s after %s. The last try: %s.", r.Want.Type, r.timing.Timeout, r.Search.LastRefusal))
	case ok && r.now.Sub(refused) < r.timing.Poll.D():
		return r.poll()
	}
	return r.next()
}

// noHostCanCome reports whether waiting cannot bring a host. One that another
// operation has claimed may yet come free, and a new one may not be listed yet.
func (r *reconciler) noHostCanCome(mine fleet.Hosts) bool {
	if r.now.Sub(r.Search.Purchase.At) < 10*fleet.StaleFor && !slices.Contains(mine.IDs(), r.Search.Purchase.Last()) {
		return false
	}
	return !slices.ContainsFunc(r.seen.Hosts, func(h fleet.HostView) bool {
		otherMac := h.Readiness == fleet.Occupied && h.ClaimedBy != r.Operation && !slices.Contains(r.Search.Reserved, h.ID)
		return r.Want.Hosts.Allows(h.Host) && !h.Readiness.Lost() && (!otherMac || h.ClaimedBy != "")
	})
}

func (r *reconciler) noHostLeft(hosts fleet.Hosts) action.Decision {
	if r.mayBuy() {
		return r.detour(operation.PhaseAllocate)
	}
	if decision, pending := r.askBudget(hosts); pending {
		return decision
	}
	return r.suspend(r.noHost(hosts))
}

func (r *reconciler) noHost(hosts fleet.Hosts) *fleet.Error {
	state := "it is no longer listed"
	if len(hosts) > 0 {
		state = hosts.Describe("is")
	}
	return fleet.Errorf(fleet.HostFailed, "No host is left for %s: %s.", r.Subject(), state).Try("Name another with %s, or allow a new one with %s.", advice.Host, advice.MaxNewHosts.To(1))
}

func (r *reconciler) hostTimeout(hosts fleet.Hosts) *fleet.Error {
	if len(hosts) == 0 {
		return fleet.Errorf(fleet.HostTimeout, "Every allowed host was still claimed by another operation after %s.", r.timing.Timeout)
	}
	reason := fleet.Errorf(fleet.HostTimeout, "%s after %s.", hosts.Describe("was still"), r.timing.Timeout)
	if r.Search.LastRefusal != "" {
		return reason.Then("The last try: %s.", r.Search.LastRefusal)
	}
	return reason
}

// reasonToStandDown ends a job that nobody asked for once somebody else has
// decided what becomes of the Mac.
func (r *reconciler) reasonToStandDown() *fleet.Error {
	own, listed := r.seen.Hosts.Find(r.Old.Placement.Host)
	if !r.Unasked || r.Old.Placement.Host == "" {
		return nil
	}
	strangers := slices.DeleteFunc(slices.Clone(own.Instances), func(id fleet.InstanceID) bool {
		return id == r.Old.ID || id == r.Current
	})
	switch {
	case r.FailedHost == r.Old.Placement.Host:
		// AWS releases a failed host itself (H17), and moves no instance that is stopped (H15).
	case !listed || own.Readiness == fleet.Released:
		return fleet.Errorf(fleet.Cancelled, "%s was released, so %s is let go.", r.Old.Placement.Host, r.Old.ID)
	case own.Mac() && len(strangers) > 0 && r.Terminated:
		return fleet.Errorf(fleet.Cancelled, "Someone else launched %s on %s, so %s is not relaunched.", fleet.List(strangers), own.ID, r.Old.ID)
	}
	return nil
}

// placementRefused answers a refused launch or start. No list of codes is
// trusted to tell a host's refusal from the request's (H7), so even a
// rejection is tried a few times.
func (r *reconciler) placementRefused(refusal *fleet.Refusal, verb string) {
	const mostRejections = 3
	search := &r.Search
	if search.LastRefusal != refusal.Error() {
		r.say("%s; trying again.", refusal)
	}
	if search.Refused == nil {
		search.Refused = map[fleet.HostID]time.Time{}
	}
	search.Token, search.LastRefusal, search.Refused[search.Chosen] = "", refusal.Error(), r.now
	if refusal.Kind == fleet.Rejected || refusal.Kind == fleet.Forbidden || refusal.Kind == fleet.Missing || refusal.Kind == fleet.KeyGone {
		search.Rejections++
	}
	r.detour(operation.PhaseFindHost)
	if search.Rejections < mostRejections {
		return
	}
	search.Rejections = 0
	reason := refusal.Failure(fleet.Failed, fmt.Sprintf("A %s from %s could not be %s", r.Want.Type, r.Want.Image, verb))
	if r.Cause == nil && r.Changed && len(r.Rollbacks) > 0 && refusal.Kind != fleet.Forbidden {
		r.Cause = reason
		r.reroute(operation.PhaseRollBack)
		return
	}
	r.suspend(reason)
}

// Redirect gives a stopped-short job other hosts, or more consent.
func (j *Job) Redirect(hosts []fleet.HostID, maxNewHosts int) {
	if len(hosts) > 0 {
		j.Want.Hosts.Listed, j.Want.Hosts.Pool, j.Want.Hosts.AutoPlacement, j.Want.Hosts.Avoid = hosts, "", false, nil
		j.Search.Reserved = hosts
	}
	if purchase := &j.Search.Purchase; maxNewHosts > 0 {
		purchase.Consent, purchase.Optional = len(purchase.Bought)+maxNewHosts, false
		purchase.Zones = j.Want.Hosts.ZonesOr(j.Old.Placement.Zone)
		if j.Phase() == operation.PhaseFindHost {
			j.Route = slices.Insert(j.Route, 0, operation.PhaseAllocate)
		}
	}
}

// CheckRedirect refuses hosts that could never take the job's instance.
func (j *Job) CheckRedirect(named []fleet.HostID, hosts fleet.Hosts) *fleet.Error {
	for _, id := range named {
		host, listed := hosts.Find(id)
		if !listed {
			return fleet.Errorf(fleet.NotFound, "There is no host %s.", id)
		}
		if zones := j.Want.Hosts.ZonesOr(j.Old.Placement.Zone); !host.Takes(j.Want.Type) || !slices.Contains(zones, host.Zone) {
			return fleet.Errorf(fleet.InvalidInput, "%s is a %s host in %s, but the operation needs a %s host in %s.", id, host.Status().Type, host.Zone, j.Want.Type, fleet.List(zones))
		}
	}
	return nil
}

// Widen adds to the hosts that a job may use, and raises its consent to so many in all.
func (j *Job) Widen(hosts []fleet.HostID, pool string, maxNewHosts int) {
	choice, purchase := &j.Want.Hosts, &j.Search.Purchase
	if j.Old.Placement.ResourceGroup == "" {
		choice.Listed, choice.Pool = fleet.HostList{HostIDs: slices.Concat(choice.Listed, hosts)}.All(), cmp.Or(pool, choice.Pool)
	}
	if maxNewHosts > purchase.Consent {
		purchase.Consent, purchase.Zones = maxNewHosts, choice.ZonesOr(j.Old.Placement.Zone)
	}
}
