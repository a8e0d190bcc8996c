package job

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// Result is how a job that is done has ended: nil if well. The message says
// what happened, where things stand, and what to do.
func (j *Job) Result(op *operation.Header) *fleet.Error {
	reason := cmp.Or(j.Cause, j.Failure, op.WindDown)
	if reason == nil {
		return nil
	}
	if j.Cause != nil && j.Failure != nil {
		reason = reason.Then("The rollback did not finish: %s", j.Failure)
	}
	reason = reason.Then("%s", j.Standing()).Then("%s", capacity.BillFor(j.Search.Purchase.Bought))
	if len(j.Unfinished) > 0 {
		return reason.Then("Continue with: %s", advice.On(advice.Resume, op.ID))
	}
	return reason
}

// Standing says what state the Mac is in.
func (j *Job) Standing() string {
	switch {
	case j.Current == "":
		return "No instance was launched."
	case j.Final && j.Terminated, j.Old.ID == "" && j.LastState.Ending():
		return fmt.Sprintf("%s is terminated.", j.Current)
	case j.LastState.Ending() && (!j.Terminated || j.Successor() != "" && !slices.Contains(j.Unfinished, operation.PhaseLaunch)):
		if j.KeptRoot() != "" {
			return fmt.Sprintf("%s is terminated; the old root volume %s is kept.", j.Current, j.KeptRoot())
		}
		return fmt.Sprintf("%s is terminated.", j.Current)
	case j.LastState == fleet.Stopped || j.LastState == fleet.Stopping:
		return fmt.Sprintf("%s is %s, with its disks.", j.Current, j.LastState)
	case j.Stranded && j.Strategy != fleet.Surge && !j.Healthy && j.Host == j.FailedHost && j.LastState.Up():
		return fmt.Sprintf("%s is down, with its disks.", j.Current)
	case j.Strategy == fleet.Surge && j.Successor() != "" && !j.Terminated:
		return fmt.Sprintf("Both %s and its successor %s are running.", j.Old.ID, j.Current)
	case !j.Changed && !j.Healthy, j.Strategy == fleet.Surge && !j.Terminated:
		return fmt.Sprintf("%s is as it was.", j.Old.ID)
	case j.Healthy && j.Cause != nil:
		return fmt.Sprintf("Rolled back: %s is in service on %s.", j.Current, j.Old.Image)
	case j.Healthy:
		return fmt.Sprintf("%s is in service%s, as a %s on %s.", j.Current, fleet.OnHostPhrase(j.Host), j.Want.Type, j.Image())
	case j.Terminated && (j.Successor() == "" || slices.Contains(j.Unfinished, operation.PhaseLaunch)):
		return fmt.Sprintf("%s is terminated; %s.", j.Old.ID, j.kept())
	case j.Park && j.Failure == nil:
		return fmt.Sprintf("%s is parked, with its disks.", j.Old.ID)
	case slices.Contains(j.Unfinished, operation.PhaseStart):
		return fmt.Sprintf("%s is stopped, with its disks.", j.Old.ID)
	case j.KeptRoot() != "":
		return fmt.Sprintf("%s is not in service; the old root volume %s is kept.", j.Current, j.KeptRoot())
	}
	return fmt.Sprintf("%s is not in service; its disks are untouched.", j.Current)
}

// Image is the image that the current instance's root comes from.
func (j *Job) Image() fleet.ImageID {
	if j.RootReturned || !j.Changed {
		return j.Old.Image
	}
	return j.Want.Image
}

func (j *Job) kept() string {
	var parts []string
	if n := len(slices.DeleteFunc(slices.Clone(j.Old.Interfaces), func(nic fleet.Interface) bool { return nic.ID == "" })); n > 0 {
		parts = append(parts, fleet.Count(n, "interface"))
	}
	if len(j.Old.Data) > 0 {
		parts = append(parts, fleet.Count(len(j.Old.Data), "data volume"))
	}
	if j.KeptRoot() != "" {
		parts = append(parts, "the root volume")
	}
	if len(parts) == 0 || !j.FlagsBorrowed && j.Unasked {
		return "its launch specification is kept"
	}
	return "kept for its successor: " + fleet.List(parts)
}

// KeptRoot is the old root volume, if that is detached and still there.
func (j *Job) KeptRoot() fleet.VolumeID {
	if j.RootRetired {
		return j.Old.Root.Volume
	}
	return ""
}

// IdleHosts are hosts that the job left empty and billed.
func (j *Job) IdleHosts() []fleet.HostID {
	if own := j.Old.Placement.Host; j.Healthy && own != "" && own != j.Host && own != j.FailedHost && fleet.IsMac(j.Old.Type) && j.Old.State.Up() {
		return []fleet.HostID{own}
	}
	return nil
}

// Losses lists what will not be the same afterwards.
func (j *Job) Losses() []string {
	var losses []string
	switch j.Strategy {
	case fleet.Surge:
		losses = append(losses, "the instance id", "the private addresses")
		if len(j.Old.Data) > 0 {
			losses = append(losses, "the use of "+fleet.Count(len(j.Old.Data), "data volume")+" (kept, detached)")
		}
	case fleet.Replace:
		losses = append(losses, "the instance id")
	}
	if j.Strategy != fleet.Swap && j.Old.State.Up() && j.MovesHosts() {
		if j.InstanceStore {
			losses = append(losses, "the contents of its instance store")
		}
		for _, nic := range j.Old.Interfaces {
			if nic.PublicIP != "" {
				losses = append(losses, "the public address "+nic.PublicIP+", which is no Elastic IP")
			}
		}
	}
	switch {
	case j.Strategy == "" || j.Strategy == fleet.Move:
	case j.DeleteRoot:
		losses = append(losses, fmt.Sprintf("the root disk %s, deleted once the new one is healthy", j.Old.Root.Volume))
	default:
		losses = append(losses, fmt.Sprintf("the root disk's contents (the old volume, %s, is kept, detached)", j.Old.Root.Volume))
	}
	return losses
}
