package job

import (
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
)

func (r *reconciler) rootCleanups(current fleet.Instance) []cleanup {
	oldRoot := r.Old.Root.Volume
	var cleanups []cleanup
	switch {
	case r.RootReturned:
		return r.returnedRootCleanups(oldRoot, r.Old.Image)
	case !r.RootRetired || r.seen.Volumes[oldRoot].Gone():
	case len(r.Unfinished) > 0 && !r.Member:
		cleanups = append(cleanups, cleanup{"tag root", "tag the old root " + string(oldRoot), r.neededTag()})
	default:
		cleanups = append(cleanups, cleanup{"tag root", "tag the old root " + string(oldRoot), r.keptTag()})
		if r.seen.Volumes[oldRoot].Tags.Has(fleet.TagKeptFor) {
			cleanups = append(cleanups, cleanup{"untag root", "untag " + string(oldRoot), action.RemoveTags{Resource: string(oldRoot), Tags: fleet.Tags{fleet.TagKeptFor: ""}}})
		}
	}
	if r.OnEarlierRoot {
		cleanups = append(cleanups, r.returnedRootCleanups(r.EarlierRoot, r.Want.Image)...)
		return append(cleanups, r.rootFlagCleanups(current, r.EarlierRoot)...)
	}
	fresh, swapped := r.seen.Volumes[r.newRoot()]
	if !swapped || fresh.ID == oldRoot || !r.Healthy {
		return cleanups
	}
	// A swap gives the new root neither the old one's tags nor, reportedly, its performance (S9).
	old := r.Old.RootVolume
	tags := old.Tags.Users()
	if r.Resets {
		tags = tags.With(fleet.TagResetRoot, "true")
	}
	if len(tags) > 0 {
		cleanups = append(cleanups, cleanup{"tag new root", "tag the new root " + string(fresh.ID), action.SetTags{Resource: string(fresh.ID), Tags: tags}})
	}
	if iops, throughput := old.Provisioned(); fresh.Type == old.Type && (fresh.IOPS < iops || fresh.Throughput < throughput) {
		r.sayOnce("The new root %s is slower than the old one; restoring its IOPS and throughput.", fresh.ID)
		cleanups = append(cleanups, cleanup{"performance", "restore the performance of " + string(fresh.ID), action.TuneVolume{Volume: fresh.ID, IOPS: iops, Throughput: throughput}})
	}
	if fresh.Type != old.Type {
		r.warn("The new root %s is %s; the old one was %s.", fresh.ID, fresh.Type, old.Type)
	}
	if old.Encrypted && !fresh.Encrypted {
		r.warn("The new root %s is not encrypted; the old one was.", fresh.ID)
	}
	return append(cleanups, r.rootFlagCleanups(current, fresh.ID)...)
}

// rootFlagCleanups give the root that was swapped in the DeleteOnTermination of the one that it replaced.
func (r *reconciler) rootFlagCleanups(current fleet.Instance, volume fleet.VolumeID) []cleanup {
	flag := r.Old.Root.DeleteOnTermination
	if current.Root.Volume != volume || current.Root.DeleteOnTermination == flag {
		return nil
	}
	root := fleet.Attachment{Volume: volume, Device: current.Root.Device, DeleteOnTermination: flag}
	return []cleanup{{"root flag", "restore DeleteOnTermination on " + string(volume), action.SetVolumeFlags{Instance: r.Current, Volumes: []fleet.Attachment{root}}}}
}

// returnedRootCleanups are for a kept root that is in use again. EC2 may go on showing the image of the one before it (S4).
func (r *reconciler) returnedRootCleanups(root fleet.VolumeID, image fleet.ImageID) []cleanup {
	return []cleanup{
		{"untag " + string(root), "untag " + string(root), action.RemoveTags{Resource: string(root), Tags: fleet.Tags{fleet.TagRetired: "", fleet.TagRetiredAt: "", fleet.TagKeptFor: ""}}},
		{"image", "note the image of " + string(r.Current), action.SetTags{Resource: string(r.Current), Tags: fleet.Tags{fleet.TagImage: fleet.ImageNote(image, root)}}},
	}
}

// keptTag also says since when the root has been kept, and whether the stack may delete it when that is too long.
func (r *reconciler) keptTag() action.SetTags {
	tag := r.RetiredTag()
	if tag.Tags[fleet.TagRetiredAt] = r.now.UTC().Format(time.RFC3339); r.Old.Tags.Managed() {
		tag.Tags[fleet.TagManaged] = "true"
	}
	return tag
}
