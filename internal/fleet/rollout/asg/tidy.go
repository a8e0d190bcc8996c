package asg

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// A TidyObservation is what is read to give a group back.
type TidyObservation struct {
	Group fleet.Group
	Hosts fleet.Hosts
	// Latest and Default are the numbers of those versions of the lasting template.
	Latest, Default int64
}

// LastingTemplate is the template that the group is left with.
func (r *Refresh) LastingTemplate() string {
	setup, _ := r.lasting()
	return setup.Source.Template
}

const markGivenBack = "given back"

// Tidy decides the next calls of giving a group back, in the order that is safe:
// its template, its size, its members' protection, and its processes last.
func (r *Refresh) Tidy(op *Operation, seen TidyObservation, now time.Time) Batch {
	t := r.newReconciler(op, Observation{Group: seen.Group, Hosts: seen.Hosts}, now)
	resume := func(seen TidyObservation) bool { return t.resume(seen, r.Overrides.Suspended) }
	if t.giveBack(seen, t.returnTemplate, t.returnSize, t.returnProtection, resume, t.tagHosts) {
		op.Phase = operation.PhaseFinish
		r.Marks.Set(markGivenBack, now)
	}
	return t.batch
}

// giveBack takes the first step that is not done, and reports whether all are.
func (r *reconciler) giveBack(seen TidyObservation, steps ...func(TidyObservation) (done bool)) bool {
	r.batch.Next = action.Decision{Wake: r.now.Add(r.op.Timing.Soon())}
	if !r.Marks.Has("tidy") {
		r.Marks.Set("tidy", r.now)
	}
	for _, step := range steps {
		if !step(seen) {
			r.batch.Again = len(r.batch.Calls) > 0
			return false
		}
	}
	return true
}

// cleanUp makes a call once, and reports whether that has been done. One that is
// refused is reported, and does not keep the rest from being given back.
func (r *reconciler) cleanUp(name, what string, call action.Action) (done bool) {
	if r.Marks.Has(name) {
		return true
	}
	r.do(r.once(name, call, r.now, r.giveUp(name, what)))
	return false
}

func (r *reconciler) giveUp(name, what string) func(*fleet.Refusal) {
	return func(refusal *fleet.Refusal) {
		r.Marks.Set(name, r.now)
		r.op.Warn(r.now, "Could not %s: %s.", what, refusal)
	}
}

// returnTemplate leaves the group on the kind of version that it had, standing
// for the setup that is to last.
func (r *reconciler) returnTemplate(seen TidyObservation) bool {
	overrides := &r.Overrides
	setup, number := r.lasting()
	if overrides.Pin == (fleet.TemplateRef{}) {
		return true
	}
	ref := r.lastingRef()
	// A version that somebody else made meanwhile is their change, and stands.
	atFirst := cmp.Or(r.Supplants, r.Target.Source.Number)
	ours := overrides.Newest == seen.Latest || seen.Latest == atFirst
	switch {
	case overrides.Retemplated:
	case ref.Version == fleet.Latest && seen.Latest != number && ours && !r.Marks.Has("lasting"):
		source := setup.Source
		if source.Number = number; !setup.Follows {
			source.Image = string(setup.Image)
		}
		r.do(r.createVersion(r.op, copyOf(r.op, source, "lasting"), r.now, func() { r.Marks.Set("lasting", r.now) }, r.giveUp("lasting", "make the version that the group is to keep")))
		return false
	case ref.Version == fleet.Default && seen.Default != number && seen.Default == atFirst:
		if !r.cleanUp("default", fmt.Sprintf("make version %d the default of %s", number, ref.ID), action.SetDefaultVersion{Template: fleet.NumberedVersion(ref.ID, number)}) {
			return false
		}
	case ref.Version != fleet.Latest && ref.Version != fleet.Default:
		ref = fleet.NumberedVersion(ref.ID, number)
	}
	if setup.Follows && (r.Reversed && !r.Request.NoRollback) != r.Request.Rollback {
		r.op.Warn(r.now, "The group takes its image from %s, which macwarden does not change. Set that back to %s, or new members will get the image that failed.", setup.Source.Image, setup.Image)
	}
	giving := action.SetGroupTemplate{Group: r.Request.Group, Template: ref}
	if (r.Reversed || r.Contained) && !overrides.Retemplated {
		giving.Overrides = setup.LaunchOverrides
	}
	return ref == overrides.Pin && giving.Overrides == nil || r.cleanUp("template", fmt.Sprintf("give the group version %s of %s", ref.Version, ref.ID), giving)
}

// buysHosts reports whether the resource group will allocate hosts by itself again.
func (r *reconciler) buysHosts() bool {
	return r.op.ResourceGroup != nil && r.op.ResourceGroup.Owners.AutoAllocate
}

func (r *reconciler) returnSize(seen TidyObservation) bool {
	overrides, group := &r.Overrides, seen.Group
	if r.Marks.Has("size") {
		return true
	}
	if overrides.Unsent != nil {
		r.do(overrides.Send(group.Name, r.now, r.giveUp("size", "set the size of the group")))
		return false
	}
	if !overrides.Reconcile(group, r.now) {
		return false
	}
	size := overrides.Owner
	if r.buysHosts() {
		// The group's tags keep the rest. A read may still show the members that have just left (I3).
		group.Members = slices.DeleteFunc(slices.Clone(group.Members), func(m fleet.Member) bool { return slices.Contains(r.JustLeft, m.ID) })
		size = overrides.SizeWithoutPurchase(group.Capacity())
	}
	if size == overrides.Set {
		r.Marks.Set("size", r.now)
		return true
	}
	r.do(overrides.Resize(group.Name, size, r.now, func(refusal *fleet.Refusal) {
		if refusal.Kind == fleet.Forbidden || r.now.Sub(r.Marks["tidy"]) > fleet.SettingLag {
			r.Marks.Set("size", r.now)
			r.op.Warn(r.now, "Could not give the group back its min, desired and max of %d, %d and %d: %s.", size.Min, size.Desired, size.Max, refusal)
		}
	}))
	return false
}

func (r *reconciler) returnProtection(seen TidyObservation) bool {
	const stop = "stop protecting new members from scale-in"
	overrides := &r.Overrides
	if overrides.ProtectsNew && !r.cleanUp("unprotect new", stop, action.ProtectNewMembers{Group: r.Request.Group}) {
		return false
	}
	var members []fleet.InstanceID
	waiting := false
	for _, member := range seen.Group.Members {
		if overrides.ProtectsNew && member.Protected && !r.Known[member.ID] {
			r.Known[member.ID] = true
			overrides.Protect(member.ID)
		}
		switch {
		case !overrides.Protected[member.ID] || !member.Present():
		case member.InService() || member.Standby():
			members = append(members, member.ID)
		default:
			// Protection cannot be changed until the member is in service.
			waiting = true
		}
	}
	late := r.now.Sub(r.Marks["tidy"]) > r.op.Timing.BootTimeout.D()
	for batch := range slices.Chunk(members, action.MostProtected) {
		r.do(action.Decision{Do: action.ProtectMembers{Group: r.Request.Group, Members: batch}, Then: func(outcome action.Outcome) {
			if refusal := outcome.Refusal; refusal != nil && refusal.Kind != fleet.Forbidden && !late {
				// One of them has left since the group was read.
				return
			} else if refusal != nil {
				r.op.Warn(r.now, "Could not take scale-in protection off %s: %s.", fleet.List(batch), refusal)
			}
			maps.DeleteFunc(overrides.Protected, func(id fleet.InstanceID, _ bool) bool { return slices.Contains(batch, id) })
		}})
	}
	if waiting {
		r.batch.Next.Wake = r.now.Add(r.op.Timing.Poll.D())
	}
	return len(members) == 0 && (!waiting || late)
}

func (r *reconciler) resume(seen TidyObservation, processes []string) bool {
	processes = slices.DeleteFunc(slices.Clone(processes), seen.Group.SuspendedForResets)
	// Whatever is marked unhealthy is replaced the moment that the processes run again (G7).
	done := true
	for _, member := range seen.Group.Members {
		if member.Unhealthy && member.InService() && r.Rebooted[member.ID] && !r.Todo[member.ID].Urgent {
			done = r.cleanUp("healthy/"+string(member.ID), "mark "+string(member.ID)+" as healthy", action.MarkHealthy{Instance: member.ID}) && done
		}
	}
	return done && (len(processes) == 0 || r.cleanUp("processes", "resume "+fleet.List(processes), action.SetProcesses{Group: r.Request.Group, Processes: processes}))
}

// tagHosts keeps the hosts that the group has come to need, and marks the old ones for release if that was asked.
func (r *reconciler) tagHosts(seen TidyObservation) bool {
	supply, done := &r.Supply, true
	used := func(id fleet.HostID) bool {
		host, _ := seen.Hosts.Find(id)
		return slices.ContainsFunc(host.Instances, func(instance fleet.InstanceID) bool { return r.members[instance].Present() })
	}
	if r.Cause != nil || r.op.WindDown != nil {
		supply.Idle = slices.DeleteFunc(slices.Clone(supply.Bought), used)
	} else {
		supply.Idle = slices.DeleteFunc(slices.Concat(supply.Bought, supply.Old), func(id fleet.HostID) bool {
			host, _ := seen.Hosts.Find(id)
			return used(id) || host.Readiness.Lost() || r.Hosts.Allows(host.Host) && len(supply.Bought) == supply.Lasting
		})
		// Spares that the group had before are still its spares.
		if sameType := r.Back == nil || r.Back.Type == r.Target.Type; sameType {
			supply.Idle = supply.Idle[:min(len(supply.Idle), len(supply.Bought))]
		}
	}
	kept := slices.DeleteFunc(slices.Clone(supply.Bought), func(id fleet.HostID) bool { return !used(id) })
	if !r.Request.ReleaseOldHosts {
		kept = kept[:min(len(kept), supply.Lasting)]
	}
	for _, host := range kept {
		done = r.cleanUp("keep/"+string(host), "keep "+string(host)+" from being released", action.RemoveTags{Resource: string(host), Tags: fleet.Tags{fleet.TagRelease: fleet.ReleaseIdle}}) && done
	}
	if r.Request.ReleaseOldHosts && r.Cause == nil && r.op.WindDown == nil {
		for _, host := range supply.Idle {
			done = r.cleanUp("release/"+string(host), "mark "+string(host)+" for release", action.SetTags{Resource: string(host), Tags: fleet.Tags{fleet.TagRelease: fleet.ReleaseIdle}}) && done
		}
		supply.Released, supply.Idle = supply.Idle, nil
	}
	return done
}
