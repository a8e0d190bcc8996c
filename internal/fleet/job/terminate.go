package job

import (
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

const (
	markTerminate = "terminate"
	// markEnded is set once the instance was seen terminated.
	markEnded = "ended"
)

func (r *reconciler) terminate() action.Decision {
	leaving, listed := r.seen.Instances[r.Leaving]
	sent := r.Marks.Has(markTerminate) || r.Leaving == r.Old.ID && r.Terminated
	ended := leaving.State == fleet.Terminated || !listed && (sent || r.elapsed() > 10*fleet.StaleFor)
	if (ended || leaving.State.Ending()) && r.Leaving == r.Old.ID {
		r.Terminated, r.Changed, r.RootRetired = true, true, !r.Final
	}
	last := r.Strategy == fleet.Surge || !slices.Contains(r.Route, operation.PhaseLaunch)
	switch {
	case r.Final && leaving.State == fleet.ShuttingDown && r.windDown == nil && r.elapsed() < r.timing.Timeout.D():
		// Its subnet and security groups cannot be deleted until it has gone.
		return r.poll()
	case (ended || leaving.State.Ending()) && last:
		// If someone else has ended the old instance of a surge, its addresses have yet to be moved.
		if successor, _ := r.current(); r.Strategy == fleet.Surge && r.Leaving == r.Old.ID && successor.State == fleet.Running {
			if decision, pending := r.handOver(); pending {
				return decision
			}
		}
		return r.next()
	case r.Marks.Has(markEnded):
		return r.awaitDetachment()
	case ended:
		r.mark(markEnded)
		r.Search.vacate(r.Host, r.now)
		return action.Decision{}
	case r.elapsed() > r.timing.Timeout.D():
		return r.suspend(fleet.Errorf(fleet.HostTimeout, "%s was still %s after %s.", r.Leaving, leaving.State, r.timing.Timeout))
	case r.windDown != nil && r.Leaving == r.Old.ID && r.Cause == nil && (!sent || leaving.State.Ending()):
		return r.suspend(r.windDown)
	case leaving.State.Ending():
		return r.retireRoot(r.poll())
	case r.Unasked && listed && r.Leaving == r.Old.ID && r.elapsed() > 2*fleet.StaleFor:
		// A recovery only follows a termination; it never makes one.
		r.Progress = Progress{}
		return r.fail(fleet.Errorf(fleet.Cancelled, "%s is %s after all, so it is not relaunched.", r.Leaving, leaving.State))
	case !listed || r.recently(markTerminate), r.Unasked && r.Leaving == r.Old.ID:
		return r.lookSoon()
	}
	if decision, pending := r.preserveAttachments(leaving); pending {
		return decision
	}
	return r.sendTerminate()
}

func (r *reconciler) sendTerminate() action.Decision {
	before := r.Progress
	r.sayOnce("Terminating %s.", r.Leaving)
	if r.Leaving == r.Old.ID {
		r.Terminated, r.Changed = true, true
	}
	if r.Leaving == r.Current {
		r.Healthy = false
	}
	return r.call(markTerminate, action.TerminateInstance{Instance: r.Leaving}, func(refusal *fleet.Refusal) {
		if refusal.Kind == fleet.NotYet || refusal.Kind == fleet.Missing {
			r.mark(markTerminate)
			return
		}
		r.Progress = before
		r.suspend(refusal.Failure(fleet.Failed, string(r.Leaving)+" could not be terminated"))
	})
}

// retireRoot tags the old root as soon as it is on its way off the instance,
// so that it can be found even if the record is lost.
func (r *reconciler) retireRoot(otherwise action.Decision) action.Decision {
	if r.Marks.Has("retire") || !r.FlagsBorrowed || r.Leaving != r.Old.ID {
		return otherwise
	}
	return r.call("retire", r.neededTag(), func(*fleet.Refusal) { r.mark("retire") })
}

// RetiredTag marks the old root as one that has been taken off its instance.
func (j *Job) RetiredTag() action.SetTags {
	return action.SetTags{Resource: string(j.Old.Root.Volume), Tags: fleet.Tags{fleet.TagRetired: string(j.Old.ID)}}
}

// neededTag also tells every machine that the root is still the way back.
func (j *Job) neededTag() action.SetTags {
	tag := j.RetiredTag()
	tag.Tags[fleet.TagKeptFor] = string(j.Operation)
	return tag
}

// preserveAttachments makes what must outlive an instance do so. It is pending until a read
// shows each flag cleared: the terminate cannot be taken back.
func (r *reconciler) preserveAttachments(leaving fleet.Instance) (decision action.Decision, pending bool) {
	if r.Final || r.Strategy == fleet.Surge && r.Leaving != r.Old.ID {
		return action.Decision{}, false
	}
	if r.recently("flag refused") {
		return r.lookSoon(), true
	}
	if r.Leaving == r.Old.ID {
		r.noteLateAttachments(leaving)
	}
	refused := func(refusal *fleet.Refusal) {
		// The read may be from before somebody else's termination (I3).
		if refusal.Kind == fleet.NotYet && r.elapsed() < fleet.SettingLag {
			r.mark("flag refused")
			return
		}
		r.suspend(refusal.Failure(fleet.Failed, "The volumes and interfaces of "+string(r.Leaving)+" could not be set to outlive it"))
	}
	var deletedWithIt []fleet.Attachment
	for _, attachment := range append([]fleet.Attachment{leaving.Root}, leaving.Data...) {
		if attachment.DeleteOnTermination && r.Old.HasVolume(attachment.Volume) {
			deletedWithIt = append(deletedWithIt, fleet.Attachment{Volume: attachment.Volume, Device: attachment.Device})
		}
	}
	if len(deletedWithIt) > 0 {
		pending, r.FlagsBorrowed = true, true
		if !r.recently("volume flags") {
			return r.call("volume flags", action.SetVolumeFlags{Instance: r.Leaving, Volumes: deletedWithIt}, refused), true
		}
	}
	for _, nic := range leaving.Interfaces {
		if nic.DeleteOnTermination && r.Strategy != fleet.Surge {
			pending, r.FlagsBorrowed, nic.DeleteOnTermination = true, true, false
			if !r.recently(string(nic.ID)) {
				return r.call(string(nic.ID), action.SetInterfaceFlag{Interface: nic}, refused), true
			}
		}
	}
	switch {
	case pending && r.elapsed() > fleet.SettingLag:
		return r.suspend(fleet.Errorf(fleet.Failed, "EC2 still shows volumes or interfaces of %s as deleted on termination, so it was not terminated.", r.Leaving)), true
	case pending:
		return r.lookSoon(), true
	case r.Strategy == fleet.Surge:
		return r.handOver()
	}
	return action.Decision{}, false
}

// noteLateAttachments adds what was attached since the specification was saved;
// a drain can take hours.
func (r *reconciler) noteLateAttachments(old fleet.Instance) {
	for _, attachment := range old.Data {
		if !r.Old.HasVolume(attachment.Volume) {
			r.Old.Data = append(r.Old.Data, attachment)
		}
	}
	for _, nic := range old.Interfaces {
		if !slices.ContainsFunc(r.Old.Interfaces, func(known fleet.Interface) bool { return known.ID == nic.ID }) {
			r.Old.Interfaces = append(r.Old.Interfaces, nic)
		}
	}
	if !r.Terminated {
		r.Old.Data = slices.DeleteFunc(r.Old.Data, func(a fleet.Attachment) bool { return !old.HasVolume(a.Volume) })
	}
}

// handOver gives a surge's Elastic IPs to the successor.
func (r *reconciler) handOver() (decision action.Decision, pending bool) {
	successor, listed := r.current()
	if !listed || successor.State != fleet.Running {
		return r.suspend(fleet.Errorf(fleet.Unhealthy, "%s is no longer running, so %s was not terminated.", r.Current, r.Old.ID)), true
	}
	for _, address := range r.Old.Addresses {
		nic, ok := fleet.InterfaceAt(successor.Interfaces, address.Index)
		if ok && !r.Marks.Has(address.Allocation) {
			r.say("Moving %s to %s.", address.PublicIP, r.Current)
			return r.call(address.Allocation, action.MoveAddress{Allocation: address.Allocation, Interface: nic.ID, Take: true}, func(refusal *fleet.Refusal) {
				r.suspend(refusal.Failure(fleet.Failed, fmt.Sprintf("%s could not be moved to %s", address.PublicIP, r.Current)))
			}), true
		}
	}
	return action.Decision{}, false
}

// awaitDetachment waits until what outlived the instance is free (I6), and writes off
// what did not.
func (r *reconciler) awaitDetachment() action.Decision {
	held := false
	for _, nic := range r.Old.Interfaces {
		holder, exists := r.seen.Interfaces[nic.ID]
		switch {
		case holder == r.Leaving:
			held = true
		case exists && holder != "":
			return r.fail(fleet.Errorf(fleet.Cancelled, "%s, an interface of %s, is now attached to %s: someone else has replaced it.", nic.ID, r.Old.ID, holder))
		}
	}
	for _, id := range r.Old.Volumes() {
		volume := r.seen.Volumes[id]
		held = held || slices.Contains(volume.AttachedTo, r.Leaving) || !volume.Gone() && !volume.Free() && len(volume.AttachedTo) == 0
	}
	switch {
	case held && r.elapsed() > r.timing.Timeout.D():
		return r.suspend(fleet.Errorf(fleet.HostTimeout, "The volumes and interfaces of %s were not free after %s.", r.Leaving, r.timing.Timeout))
	case held:
		return r.retireRoot(r.poll())
	}
	r.dropLost()
	if decision := r.retireRoot(action.Decision{}); decision.Do != nil {
		return decision
	}
	return r.next()
}

func (r *reconciler) dropLost() {
	for i, nic := range r.Old.Interfaces {
		if _, exists := r.seen.Interfaces[nic.ID]; !exists && nic.ID != "" {
			r.warn("The interface %s did not survive %s; a new one takes its subnet, security groups and, if it is free, its address.", nic.ID, r.Old.ID)
			r.Old.Interfaces[i].ID = ""
		}
	}
	r.Old.Data = slices.DeleteFunc(r.Old.Data, func(attachment fleet.Attachment) bool {
		volume := r.seen.Volumes[attachment.Volume]
		switch {
		case volume.Gone():
			r.warn("The data volume %s (%s) did not survive %s.", attachment.Volume, attachment.Device, r.Old.ID)
		case !volume.Free() && !volume.Shared:
			r.warn("The data volume %s (%s) is now attached to %s, and stays there.", attachment.Volume, attachment.Device, fleet.List(volume.AttachedTo))
		default:
			return false
		}
		return true
	})
	switch root := r.Old.Root.Volume; {
	case root == "":
	case r.seen.Volumes[root].Gone():
		r.warn("The root volume %s did not survive %s; the new one comes from %s.", root, r.Old.ID, r.Want.Image)
		r.Old.Root.Volume = ""
	case r.ReuseRoot && r.Swap == nil && r.seen.Volumes[root].Free():
		// No launch takes an existing root, so it is swapped in afterwards. By then
		// the successor may have taken a build.
		r.Swap = &RootSwap{Volume: root}
		r.Route = slices.Insert(slices.Clone(r.Route), len(r.Route)-1, operation.PhaseDrain, operation.PhaseSwap, operation.PhaseHealth)
	}
}
