package asg

import (
	"maps"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/override"
)

// NewRestore drafts a refresh that changes no member, and only gives the group
// back what an earlier one borrowed.
func NewRestore(group string, maxNewHosts int, timing fleet.Timing) (*Operation, error) {
	request := DefaultRequest(group)
	request.Restore, request.MaxNewHosts = true, maxNewHosts
	return New(request, timing)
}

// PlanRestore takes over the overrides that a group's tags hold. target is what the
// group launches now, and source the version that that was made from, if any.
func PlanRestore(op *Operation, b *override.Note, target fleet.Setup, source fleet.TemplateVersion, survey Survey, now time.Time) (*Refresh, *fleet.Error) {
	group := survey.Group
	r := newRefresh(op, target, group, now)
	r.Supersedes = group.Tags.Operation()
	r.aimAt(survey, now, func(fleet.Member, fleet.Drift) bool { return false })
	for _, member := range group.Members {
		r.Known[member.ID] = !member.Counts() || member.InService() && survey.Health[member.ID] != fleet.Initializing
	}
	if b == nil {
		r.Overrides.Active = group.Tags.Operation() != ""
		if r.Overrides.Active && len(group.Suspended) > 0 {
			r.Notes = append(r.Notes, "Its tags do not say what the refresh changed, so only the tag "+fleet.TagOperation+" is removed. Check its sizes and scale-in protection yourself, and whether "+fleet.List(group.Suspended)+" should be suspended.")
		}
		return r, nil
	}
	overrides := &r.Overrides
	overrides.Active, overrides.ProtectsNew, overrides.Surging = true, b.ProtectsNew, overrides.Set.Desired > overrides.Owner.Desired
	overrides.CountUnfilled(b.Unfilled)
	overrides.ResourceGroup, overrides.MovesMembers = b.ResourceGroup, overrides.MovesMembers || b.ResourceGroup != fleet.HostManagement{}
	overrides.Suspended = slices.DeleteFunc(b.Suspended, func(process string) bool { return !slices.Contains(group.Suspended, process) })
	if t := b.Template; t != nil && t.Pin == group.Template {
		overrides.Template, overrides.Retemplated, overrides.Newest, overrides.Pin, overrides.Pinned = t.Owners, t.Retemplated, t.Newest, t.Pin, now
		if source.Number != 0 {
			r.Target.Source, r.Target.Follows = source, t.Follows
		}
		r.doubtTarget(survey, b.InFlight, now)
	}
	for _, member := range group.Members {
		if member.Protected && slices.Contains(b.Protected, member.ID) != b.AllBut {
			overrides.Protect(member.ID)
		}
	}
	if b.Partial {
		r.Notes = append(r.Notes, "Its tags had no room for every member. Look for members that are still protected from scale-in, drained, or out of a target group.")
	}
	t := r.newReconciler(op, Observation{Group: group}, now)
	for _, id := range slices.Sorted(maps.Keys(b.InFlight)) {
		switch instance := survey.Instances[id]; {
		case !t.members[id].Counts() || instance.State != fleet.Running:
		case b.InFlight[id] == "" && len(r.LeftDrained) < min(group.Capacity(), overrides.Set.Desired)-overrides.Owner.Desired:
			// It was on its way out, and the group has a member too many.
			r.LeftDrained, r.Known[id] = append(r.LeftDrained, id), true
		default:
			t.putBack(instance, b.InFlight[id])
		}
	}
	return r, r.planSupply(op, survey)
}

// doubtTarget readies a rollback if no member has yet come into service on what the
// group launches. The members that are trying to then decide, as they would have.
func (r *Refresh) doubtTarget(survey Survey, inFlight map[fleet.InstanceID]fleet.VolumeID, now time.Time) {
	r.aimAt(survey, now, func(_ fleet.Member, drift fleet.Drift) bool { return drift != fleet.NoDrift })
	defer clear(r.Todo)
	var trying []fleet.InstanceID
	for _, member := range survey.Group.Members {
		if _, outdated := r.Todo[member.ID]; outdated || !member.Counts() {
			continue
		}
		// The status checks of a member in flight may be from before its swap (S8).
		if _, changing := inFlight[member.ID]; member.InService() && survey.Health[member.ID] == fleet.Passing && !changing {
			return
		}
		trying = append(trying, member.ID)
	}
	if len(r.Todo) > 0 {
		r.Back = backOf(r, survey)
	}
	for _, id := range trying {
		delete(r.Known, id)
	}
}

// putBack sees a member that was in flight back into service, on whichever root it has.
func (r *reconciler) putBack(instance fleet.Instance, oldRoot fleet.VolumeID) {
	id, documents := instance.ID, fleet.DocumentsOf(r.seen.Group.Tags, instance.Tags)
	route := []operation.Phase{operation.PhaseHealth, operation.PhaseTidy}
	switch swapped := oldRoot != "" && instance.Root.Volume != oldRoot; {
	case swapped:
		r.Notes = append(r.Notes, "The old root "+string(oldRoot)+" of "+string(id)+" may be left, detached. To delete it: aws ec2 delete-volume --volume-id "+string(oldRoot))
	case documents.Drain == "":
	case documents.Undrain != "":
		// Its drain may still be running, and must not outlast the undrain.
		route = slices.Insert(route, 0, operation.PhaseDrain, operation.PhaseUndrain)
	default:
		documents.Ready, r.LeftDrained = "", append(r.LeftDrained, id)
		r.Notes = append(r.Notes, string(id)+" may still be drained, and has no "+fleet.TagUndrain+" document. Refresh the group, or reboot it, to put it back to work.")
	}
	j := r.newJob(id, documents, route...)
	j.Old.Image, j.Want.Image, j.Host = instance.Image, instance.Image, instance.Placement.Host
	if instance.Image == r.Target.Image && r.Back != nil && r.Back.Image != instance.Image {
		j.Aimed = instance.Image
	}
	j.TargetGroups = r.seen.Group.TargetGroups
	j.Deregistered = len(j.TargetGroups) > 0
	if oldRoot != "" {
		// Its swap may only just have begun, and its status checks not show that yet (S8).
		j.Doubt.Until = r.now.Add(2 * job.OldHealthLingers)
	}
	r.Tasks[id], r.Rebooted[id] = &Task{Purpose: Arriving, Job: j}, true
}

// CheckHold looks whether the group still carries the operation's tag, and
// reports whether the operation goes on as it was. Someone who restores the group
// takes it over; a tool that removes tags and settings which it does not know, as
// Terraform does, only undoes the borrowing, which is then done again.
func (o *Operation) CheckHold(group fleet.Group, now time.Time) (held bool) {
	r := o.Refresh
	switch holder := group.Tags.Operation(); {
	case holder == o.ID || now.Sub(o.TaggedAt) <= 2*fleet.StaleFor:
		return true
	case holder != "":
		o.WindDown = fleet.Errorf(fleet.Cancelled, "Operation %s has taken the group %q over, and will put its size and settings back.", fleet.ShellWord(string(holder)), group.Name)
		r.Overrides, r.Superseded, o.Tagged, o.Phase = override.Group{}, true, nil, operation.PhaseFinish
		return false
	}
	o.Say(now, "Someone has removed the group's tag %s. Putting that back, with all else that the refresh needs.", fleet.TagOperation)
	o.TaggedAt, o.Phase, r.Overrides.Noted = time.Time{}, operation.PhaseSaveSpec, fleet.KeysWithPrefix(fleet.TagOverrides, r.Overrides.Noted)
	delete(r.Marks, "suspend")
	if o.ResourceGroup != nil {
		o.ResourceGroup = &override.Share{Group: o.ResourceGroup.Group, Since: now, Owners: o.ResourceGroup.Owners}
	}
	return false
}
