package asg

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/override"
)

// Prepare decides the next step of readying a group: a template version that
// launches the aim, the group held to it, and its processes suspended. When
// that is over it moves the operation on, and decides nothing.
func (r *Refresh) Prepare(op *Operation, group fleet.Group, now time.Time) action.Decision {
	overrides, aim := &r.Overrides, r.launches()
	if op.WindDown != nil && !overrides.Active {
		op.Phase = operation.PhaseFinish
		return action.Decision{}
	}
	if !overrides.Active {
		overrides.Active = true
		overrides.Reconcile(group, now)
		overrides.Suspended = slices.DeleteFunc(slices.Clone(override.PausedProcesses), func(p string) bool { return r.Total == 0 || group.SuspendedByOwner(p) })
	}
	refused := func(what string) func(*fleet.Refusal) {
		return func(refusal *fleet.Refusal) {
			reason := refusal.Failure(fleet.Failed, what)
			switch op.Phase = operation.PhaseTidy; {
			case r.Reversed:
				// The group still launches the target, so nothing more may be launched.
				r.Failure = reason
			case len(r.Changed)+len(r.Tasks) > 0:
				r.Fail(&op.Header, reason, now)
				op.Phase = operation.PhaseRoll
			default:
				r.Cause, r.Reversed = reason, r.Back != nil
				r.Todo = nil
			}
		}
	}
	const noVersion = "A launch template version could not be made"
	rated := aim == &r.Target && r.Request.InitRate > 0 && (r.RatedVersion != 0 || r.MovesHosts())
	pin := fleet.NumberedVersion(aim.Source.Template, aim.Version)
	if rated {
		pin = fleet.NumberedVersion(aim.Source.Template, r.RatedVersion)
	}
	switch {
	case rated && r.RatedVersion == 0:
		// It comes first, so that the version without the rate is the latest.
		call := r.versionOf(op, aim, "rated")
		call.InitRate, call.RootDevice = r.Request.InitRate, r.RootDevice
		return r.createVersion(op, call, now, func() { r.RatedVersion = overrides.Newest }, refused(noVersion))
	case aim.Version == 0:
		return r.createVersion(op, r.versionOf(op, aim, "aim-"+strconv.FormatBool(aim == r.Back)), now, func() {
			if aim.Version = overrides.Newest; aim == &r.Target && !aim.Follows {
				op.Warn(now, "%s has a new version, %d. If Terraform or CloudFormation owns the template, make the same change there, or its next run will undo this one.", aim.Source.Template, aim.Version)
			}
		}, refused(noVersion))
	case overrides.Pin != pin || overrides.Pinned.IsZero():
		overrides.Pin, overrides.Pinned = pin, time.Time{}
		return r.pin(op, now, refused(fmt.Sprintf("The group %q could not be given version %s of %s", group.Name, pin.Version, pin.ID)))
	case len(overrides.Suspended) > 0 && !r.Marks.Has("suspend"):
		return r.once("suspend", action.SetProcesses{Group: group.Name, Processes: overrides.Suspended, Suspended: true}, now, refused("The group's processes could not be suspended"))
	}
	r.Progressed, op.Phase = now, operation.PhaseRoll
	return action.Decision{}
}

// once makes a call and marks it as made, unless it is refused.
func (r *Refresh) once(name string, call action.Action, now time.Time, refused func(*fleet.Refusal)) action.Decision {
	return action.Call(call, func(string) { r.Marks.Set(name, now) }, refused)
}

// pin holds the group to a numbered version, so that one made by somebody else
// meanwhile does not change what is launched.
func (r *Refresh) pin(op *Operation, now time.Time, refused func(*fleet.Refusal)) action.Decision {
	if at, tried := r.Marks["pin refused"]; tried && now.Sub(at) < op.Timing.Soon() {
		return action.Decision{Wake: at.Add(op.Timing.Soon())}
	}
	return action.Decision{Do: action.SetGroupTemplate{Group: r.Request.Group, Template: r.Overrides.Pin, Overrides: r.launches().LaunchOverrides}, Then: func(outcome action.Outcome) {
		switch refusal := outcome.Refusal; {
		case refusal == nil:
			r.Overrides.Pinned = outcome.At
		case refusal.Kind != fleet.Forbidden && now.Sub(r.Marks["version"]) < 2*fleet.StaleFor:
			// Auto Scaling may not know a new version yet (I3).
			r.Marks.Set("pin refused", now)
		default:
			refused(refusal)
		}
	}}
}

// copyOf is the call that copies a version as it is. A refresh makes one version for each purpose.
func copyOf(op *Operation, source fleet.TemplateVersion, purpose string) action.CreateVersion {
	return action.CreateVersion{Token: fmt.Sprintf("macwarden-%s-%s", op.ID, purpose), Operation: op.ID, Source: source, Image: source.Image}
}

// versionOf is the call that makes a version with a setup's image and type.
func (r *Refresh) versionOf(op *Operation, setup *fleet.Setup, purpose string) action.CreateVersion {
	call, source := copyOf(op, setup.Source, purpose), setup.Source
	call.Image = string(setup.Image)
	if returns := setup == r.Back || r.Request.Rollback; setup.Type != source.Type && (r.Request.Type != "" || returns && source.Type != "") {
		call.Type = setup.Type
	}
	return call
}

// createVersion makes the call. Its version is the Newest by the time that made is called.
func (r *Refresh) createVersion(op *Operation, call action.CreateVersion, now time.Time, made func(), refused func(*fleet.Refusal)) action.Decision {
	return action.Call(call, func(version string) {
		r.Overrides.Newest, _ = strconv.ParseInt(version, 10, 64) // cloud formats it from a number
		r.Marks.Set("version", now)
		changes := slices.DeleteFunc([]string{call.Image, call.Type}, func(s string) bool { return s == "" })
		if call.InitRate > 0 {
			changes = append(changes, fmt.Sprintf("an initialization rate of %d MiB/s", call.InitRate))
		}
		op.Say(now, "Made version %d of %s: version %d with %s.", r.Overrides.Newest, call.Source.Template, call.Source.Number, fleet.List(changes))
		made()
	}, refused)
}

// lastingRef is the kind of version that the group is left on: a number, Latest or Default.
func (r *Refresh) lastingRef() fleet.TemplateRef {
	if r.Overrides.Retemplated {
		return r.Overrides.Template
	}
	setup, _ := r.lasting()
	ref := fleet.TemplateRef{ID: setup.Source.Template, Version: r.Overrides.Template.Version}
	if !r.endsOnBack() {
		ref.Version = cmp.Or(r.Request.TemplateVersion, ref.Version)
	}
	return ref
}

// lasting is the setup that the group is left to launch, and its version.
func (r *Refresh) lasting() (fleet.Setup, int64) {
	setup := r.Target
	if r.endsOnBack() {
		setup = *r.Back
	}
	if setup.Follows {
		return setup, setup.Source.Number
	}
	return setup, cmp.Or(setup.Version, setup.Source.Number)
}
