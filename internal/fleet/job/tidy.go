package job

import (
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
)

func (r *reconciler) tidy() action.Decision {
	instance, _ := r.current()
	if decision, pending := r.register(instance); pending {
		return decision
	}
	// A read may be from before an attachment that an earlier read has shown (I3).
	unseen := slices.ContainsFunc(r.Old.Data, func(a fleet.Attachment) bool { return !instance.HasVolume(a.Volume) })
	if unseen && r.Terminated && r.Healthy && r.Strategy != fleet.Surge && !r.Member && r.elapsed() <= fleet.StaleFor {
		return r.lookSoon()
	}
	kept := r.FlagsBorrowed || !slices.ContainsFunc(r.Old.Data, func(a fleet.Attachment) bool { return a.DeleteOnTermination })
	if r.Strategy == fleet.Surge && r.Terminated && len(r.Old.Data) > 0 && kept {
		r.warn("The data volumes of %s are kept, detached: %s.", r.Old.ID, fleet.List(r.Old.Volumes()[1:]))
	}
	for _, c := range slices.Concat(r.flagCleanups(instance), r.rootCleanups(instance), r.networkCleanups(instance), r.hostCleanups()) {
		if !r.Marks.Has(c.name) {
			return r.cleanUp(c)
		}
	}
	if r.DeleteRoot && r.RootRetired && r.Healthy && r.Failure == nil && (r.Cause == nil || r.Member) && r.Old.Root.Volume != "" {
		// The stack may delete only what carries the tag, so that has to show first.
		root := r.seen.Volumes[r.Old.Root.Volume]
		deletion := cleanup{"delete", "delete the old root " + string(r.Old.Root.Volume), action.DeleteVolume{Volume: r.Old.Root.Volume}}
		switch {
		case root.Gone():
			r.RootRetired = false
		case r.Marks.Has(deletion.name):
			r.RootRetired = r.Marks.Has("refused " + deletion.name)
		case root.Free() && root.Tags.Has(fleet.TagRetired) || r.elapsed() > r.timing.BootTimeout.D():
			return r.cleanUp(deletion)
		case r.Strategy == fleet.Surge:
			return r.poll()
		default:
			return r.lookSoon()
		}
	}
	return r.next()
}

func (r *reconciler) cleanUp(c cleanup) action.Decision {
	return r.call(c.name, c.action, func(refusal *fleet.Refusal) {
		r.mark(c.name)
		if _, deleting := c.action.(action.DeleteVolume); deleting && refusal.Kind == fleet.Missing {
			return
		}
		r.mark("refused " + c.name)
		r.warn("Could not %s: %s.", c.what, refusal)
	})
}

// flagCleanups give DeleteOnTermination back: to the old instance if it stays,
// and otherwise only to a healthy successor.
func (r *reconciler) flagCleanups(current fleet.Instance) []cleanup {
	owner := current
	switch {
	case !r.Terminated && r.FlagsBorrowed:
		owner = r.seen.Instances[r.Old.ID]
	case r.Terminated && r.Healthy && r.Strategy != fleet.Surge, r.RootReturned:
	default:
		return nil
	}
	if owner.ID == "" || owner.State.Ending() {
		return nil
	}
	var (
		cleanups []cleanup
		volumes  []fleet.Attachment
	)
	if r.Old.Root.DeleteOnTermination && owner.Root.Volume != "" {
		volumes = append(volumes, fleet.Attachment{Volume: owner.Root.Volume, Device: owner.Root.Device, DeleteOnTermination: true})
	}
	for _, attachment := range r.Old.Data {
		if attachment.DeleteOnTermination && owner.HasVolume(attachment.Volume) {
			volumes = append(volumes, attachment)
		}
	}
	if len(volumes) > 0 {
		cleanups = append(cleanups, cleanup{"volume flags", "set the volumes of " + string(owner.ID) + " to be deleted with it", action.SetVolumeFlags{Instance: owner.ID, Volumes: volumes}})
	}
	for _, old := range r.Old.Interfaces {
		if nic, ok := fleet.InterfaceAt(owner.Interfaces, old.Index); ok && old.DeleteOnTermination {
			nic.DeleteOnTermination = true
			cleanups = append(cleanups, cleanup{"flag/" + string(nic.ID), fmt.Sprintf("set %s to be deleted with %s", nic.ID, owner.ID), action.SetInterfaceFlag{Interface: nic}})
		}
	}
	return cleanups
}

// networkCleanups give a new interface what the lost or departed one had.
func (r *reconciler) networkCleanups(current fleet.Instance) []cleanup {
	if r.Successor() == "" || !r.Healthy {
		return nil
	}
	var cleanups []cleanup
	for _, old := range r.Old.Interfaces {
		nic, ok := fleet.InterfaceAt(current.Interfaces, old.Index)
		if !ok || nic.ID == old.ID {
			continue
		}
		if old.NoSourceDestCheck {
			cleanups = append(cleanups, cleanup{"forward/" + string(nic.ID), "turn off the source/destination check of " + string(nic.ID), action.SkipSourceDestCheck{Interface: nic.ID}})
		}
		for _, address := range r.Old.Addresses {
			if address.Index == old.Index && r.Strategy != fleet.Surge {
				cleanups = append(cleanups, cleanup{address.Allocation, fmt.Sprintf("give %s to %s", address.PublicIP, r.Current), action.MoveAddress{Allocation: address.Allocation, Interface: nic.ID}})
			}
		}
	}
	return cleanups
}

func (r *reconciler) hostCleanups() []cleanup {
	var cleanups []cleanup
	own := r.Old.Placement.Host
	if affinity := r.Old.Placement.Affinity; r.Pinned && r.Healthy && !r.Terminated && affinity != "" && affinity != fleet.AffinityHost {
		// Affinity changes only while an instance is stopped (I14).
		r.warn("%s now has affinity to its host, which it needed to start there. To undo that, run this when it is next stopped: aws ec2 modify-instance-placement --instance-id %[1]s --affinity %s", r.Current, affinity)
	}
	unparked := r.Old.Tags.Has(fleet.TagParked) && r.Host == fleet.HostID(r.Old.Tags[fleet.TagParked])
	if r.Healthy && r.Host != "" && (unparked || slices.Contains(r.Search.Purchase.Bought, r.Host)) {
		cleanups = append(cleanups, cleanup{"keep host", "keep " + string(r.Host) + " from being released", action.RemoveTags{Resource: string(r.Host), Tags: fleet.Tags{fleet.TagRelease: fleet.ReleaseIdle}}})
	}
	switch {
	case r.Park && r.Failure == nil && own != "":
		cleanups = append(cleanups, cleanup{"release host", "mark " + string(own) + " for release", action.SetTags{Resource: string(own), Tags: fleet.Tags{fleet.TagRelease: fleet.ReleaseIdle}}})
	case r.Park && r.Failure != nil && !r.Changed, !r.Park && r.Old.Tags.Has(fleet.TagParked) && r.Changed && !r.Terminated:
		cleanups = append(cleanups, cleanup{"unpark", "untag " + string(r.Old.ID), action.RemoveTags{Resource: string(r.Old.ID), Tags: fleet.KeysWithPrefix(fleet.TagParkedHost, r.Old.Tags, r.ParkedTags).With(fleet.TagParked, "")}})
	}
	return cleanups
}

// A cleanup is something to put right at the end of an operation. One that AWS refuses is reported, and does not undo the work.
type cleanup struct {
	// name tells it from the others in the record.
	name string
	// what completes "Could not …".
	what   string
	action action.Action
}
