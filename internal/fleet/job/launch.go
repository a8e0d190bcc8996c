package job

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
)

// launchAction is a function of the record alone, so that a repeated call has
// the parameters that its token was first used with (I4).
func (j *Job) launchAction() action.RunInstance {
	placement := j.Old.Placement
	placement.Host = ""
	switch {
	case !j.Want.OnHost && j.Old.OnHost():
		placement = fleet.Placement{Zone: placement.Zone}
	case j.Want.OnHost && placement.ResourceGroup != "":
		// Inside a resource group only the zone can be chosen (G1).
		placement.Tenancy, placement.Affinity = fleet.TenancyHost, ""
	case j.Want.OnHost:
		placement.Tenancy, placement.Host = fleet.TenancyHost, j.Search.Chosen
	}
	placement.Zone = cmp.Or(j.Search.Zone, placement.Zone)
	interfaces := slices.Clone(j.Old.Interfaces)
	if j.Strategy == fleet.Surge {
		for i := range interfaces {
			interfaces[i].ID, interfaces[i].PrivateIP = "", ""
			if placement.Zone != j.Old.Placement.Zone {
				interfaces[i].Subnet = j.Subnets[placement.Zone]
			}
		}
	}
	return action.RunInstance{
		Token: j.Search.Token, Spec: *cmp.Or(j.Want.Spec, &j.Old), Build: j.Want, Placement: placement, Interfaces: interfaces, Private: j.Private, InitRate: j.initRate(),
		Tags: j.Old.Tags.Inherited().With(fleet.TagOperation, string(j.Operation)),
	}
}

func (r *reconciler) launch() action.Decision {
	if r.Search.Token == "" {
		r.Search.Token = r.token("run")
	}
	inUse := "in use/" + r.Search.Token
	if r.recently(inUse) {
		return r.lookSoon()
	}
	return action.Decision{Do: r.launchAction(), Then: func(outcome action.Outcome) {
		refusal := outcome.Refusal
		switch {
		case refusal == nil:
			r.Current, r.Host, r.Doubt = fleet.InstanceID(outcome.ID), r.Search.Chosen, HealthDoubt{}
			r.Drained = r.Drained && r.Strategy == fleet.Surge
			if r.Strategy == fleet.Surge {
				r.Leaving = r.Old.ID
			}
			r.Changed = r.Changed || r.Old.ID == ""
			r.say("Launched %s%s.", r.Current, fleet.OnHostPhrase(r.Host))
			r.Search.succeed()
			r.next()
		case refusal.Kind == fleet.KeyGone && r.Old.Settings.Key != "" && r.Want.Spec == nil:
			r.warn("The key pair %q no longer exists, so the new instance has none.", r.Old.Settings.Key)
			r.Old.Settings.Key, r.Search.Token = "", ""
		case refusal.NetworkInUse() && !r.Marks.Has(inUse):
			// The token is tried once more, when reads are sure to show an instance that it has launched (I3).
			r.mark(inUse)
		case refusal.Kind == fleet.AddressTaken && r.Old.ID != "" && r.dropAddresses(), r.dropsRate(refusal):
			r.Search.Token = ""
		default:
			r.placementRefused(refusal, "launched")
		}
	}}
}

// dropAddresses stops asking for the private addresses of lost interfaces.
func (r *reconciler) dropAddresses() (dropped bool) {
	for i, nic := range r.Old.Interfaces {
		if nic.ID == "" && nic.PrivateIP != "" {
			r.warn("The private address %s is taken, so the new instance has another.", nic.PrivateIP)
			r.Old.Interfaces[i].PrivateIP, dropped = "", true
		}
	}
	return dropped
}

// attach gives the successor its data volumes, which a launch cannot take.
func (r *reconciler) attach() action.Decision {
	instance, _ := r.current()
	switch {
	case r.Strategy == fleet.Surge || len(r.Old.Data) == 0, instance.State.Ending():
		return r.next()
	case instance.State == fleet.Stopped && r.elapsed() > fleet.StaleFor, instance.State != fleet.Running && r.elapsed() > r.timing.BootTimeout.D():
		if decision, handled := r.checkHost(true); handled {
			return decision
		}
		return r.unhealthy(fleet.Errorf(fleet.Unhealthy, "%s was not running %s after its launch.", r.Current, fleet.Span(r.elapsed())))
	case instance.State != fleet.Running:
		return r.poll()
	}
	missing := slices.DeleteFunc(slices.Clone(r.Old.Data), func(a fleet.Attachment) bool { return instance.HasVolume(a.Volume) })
	if len(missing) == 0 {
		r.say("Attached %s to %s.", fleet.Count(len(r.Old.Data), "data volume"), r.Current)
		return r.next()
	}
	for _, attachment := range missing {
		if name := string(attachment.Volume); !r.recently(name) {
			return r.call(name, action.AttachVolume{Instance: r.Current, Attachment: attachment}, func(refusal *fleet.Refusal) {
				// A volume that is in use may be so because of our own call, whose reply was lost.
				if refusal.Kind != fleet.Forbidden && r.elapsed() < r.timing.BootTimeout.D() {
					r.mark(name)
					return
				}
				r.suspend(refusal.Failure(fleet.Failed, fmt.Sprintf("%s could not be attached to %s", name, r.Current)))
			})
		}
	}
	return r.lookSoon()
}

// endedByAWS reports whether EC2 itself gave up on an instance, which a launch
// that it had accepted can come to.
func endedByAWS(instance fleet.Instance) bool {
	return instance.StateReason != "" && !strings.Contains(instance.StateReason, "InitiatedShutdown")
}
