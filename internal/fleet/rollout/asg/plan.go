package asg

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/override"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// A Survey is all that is read before members are aimed at a setup.
type Survey struct {
	Group     fleet.Group
	Instances map[fleet.InstanceID]fleet.Instance
	Health    map[fleet.InstanceID]fleet.Health
	Roots     map[fleet.VolumeID]fleet.Volume
	// Versions are those that members were launched from, and the group's own.
	Versions map[fleet.TemplateRef]fleet.TemplateVersion
	// Images are the aim's and the members'. One that no longer exists is nil.
	Images   map[fleet.ImageID]*fleet.Image
	Type     fleet.TypeInfo
	Firmware map[fleet.HostID]fleet.Firmware
	Hosts    fleet.Hosts
	// Occupants gives the state of the strangers on the group's hosts.
	Occupants     map[fleet.InstanceID]fleet.InstanceState
	ResourceGroup fleet.ResourceGroup
	Members       []fleet.HostID
	// ImageLicences are the licence configurations that the aim's image brings.
	ImageLicences []string
}

// CheckGroup refuses a group that cannot be refreshed at all.
func CheckGroup(op *Operation, group fleet.Group, managedOnly bool) *fleet.Error {
	note, problem := override.ReadNote(group)
	switch holder, restores := group.Tags.Operation(), op.Refresh.Request.Restore; {
	case holder != "" && holder != op.ID && !restores:
		return fleet.BusyElsewhere(fmt.Sprintf("The group %q", group.Name), holder).
			Then("If that is no longer possible, give the group back its size and settings with: %s", advice.On(advice.Restore, group.Name))
	case op.Refresh.Overrides.Active:
		// It is under way, and its record says what it has borrowed.
		return nil
	case problem != nil:
		return problem
	case note != nil && !note.OnlySize() && !restores:
		return fleet.Errorf(fleet.Busy, "Operation %s did not give the group %q back its size and settings.", note.Operation, group.Name).Try("First run: %s", advice.On(advice.Restore, group.Name))
	case managedOnly && !group.Tags.Managed():
		return fleet.Errorf(fleet.NotManaged, "The group %q lacks the tag %s=true, so the deployed stack may not change it.", group.Name, fleet.TagManaged).Try("Use %s, or hand it to the stack with: %s", advice.Engine.To("local"), advice.On(advice.Adopt, group.Name))
	case group.Unsupported != "":
		return group.Refusal()
	case op.Refresh.Request.Type != "" && (len(group.Types) > 0 || group.AnyType):
		return fleet.Errorf(fleet.InvalidInput, "The group %q takes its types from its mixed instances policy.", group.Name).Try("Change them there, and refresh without %s.", advice.Type)
	}
	for _, id := range op.Refresh.Request.Instances {
		if member, _ := group.Member(id); !member.Present() {
			return fleet.Errorf(fleet.NotFound, "%s is not a member of the group %q, or is leaving it.", id, group.Name)
		}
	}
	return nil
}

// TargetOf is the setup that a request asks for. image is the request's, or else the source's, resolved.
func TargetOf(request Request, group fleet.Group, source fleet.TemplateVersion, image fleet.ImageID) fleet.Setup {
	setup := fleet.Setup{Source: source, Image: image, Type: cmp.Or(request.Type, source.Type), Follows: source.Indirect() && request.Image == "" && group.Image() == ""}
	if len(group.Types) > 0 {
		setup.Type = group.Types[0]
	}
	if (setup.Follows || string(image) == source.Image) && (request.Type == "" || request.Type == source.Type) {
		setup.Version = source.Number
	}
	return setup
}

// newRefresh takes on the size that an earlier refresh could not give back.
func newRefresh(op *Operation, target fleet.Setup, group fleet.Group, now time.Time) *Refresh {
	overrides := override.Group{Owner: override.OwnersSize(group), Set: group.Size, Template: group.Template}
	if noted := fleet.KeysWithPrefix(fleet.TagOverrides, group.Tags); len(noted) > 0 {
		overrides.Noted, overrides.MovesMembers = noted, overrides.Owner != overrides.Set
	}
	return &Refresh{Request: op.Refresh.Request, Planned: true, Target: target, Takeover: op.Refresh.Takeover, Known: map[fleet.InstanceID]bool{}, Progress: rollout.Progress{Progressed: now}, Overrides: overrides}
}

// Plan runs every check that needs no call, and plans a refresh. It changes nothing.
func Plan(op *Operation, target fleet.Setup, survey Survey, now time.Time) (*Refresh, *fleet.Error) {
	request, group := op.Refresh.Request, survey.Group
	r := newRefresh(op, target, group, now)
	r.Before = inventoryOf(group, survey.Instances, nil)
	r.planOverrides(group)
	obstacle := r.aimAt(survey, now, func(member fleet.Member, drift fleet.Drift) bool {
		if len(request.Instances) > 0 {
			return slices.Contains(request.Instances, member.ID) && (drift != fleet.NoDrift || !request.IfChanged)
		}
		return drift != fleet.NoDrift || request.NoSkipMatching
	})
	for _, member := range group.Members {
		// One that is still booting is watched into service like any new one.
		if _, outdated := r.Todo[member.ID]; outdated || !member.Counts() || member.InService() && survey.Health[member.ID] != fleet.Initializing {
			r.Known[member.ID] = true
		}
		if r.policy(member) == PolicyIgnore {
			r.Ignored = append(r.Ignored, member.ID)
			delete(r.Todo, member.ID)
		}
	}
	r.Total = len(r.Todo)
	if image := survey.Images[target.Image]; request.InitRate > 0 {
		r.ImageGiB, r.RootDevice = image.RootGiB, image.RootDevice
	}
	if request.Rollback {
		r.Supplants = survey.Versions[group.Template].Number
	}
	if r.Idle() {
		return r, nil
	}
	if problem := cmp.Or(r.checkTarget(survey), target.Source.CheckRoot(*survey.Images[target.Image]), survey.Images[target.Image].CheckHardware(append([]string{target.Type}, group.Types...)...)); problem != nil {
		return nil, problem
	}
	if r.Total == 0 {
		return r, r.planSupply(op, survey)
	}
	if request.Strategy == fleet.Swap && obstacle != "" {
		return nil, fleet.Errorf(fleet.IncompatibleImage, "The group %q cannot be swapped: %s.", group.Name, obstacle).Try("Or leave out %s.", advice.Strategy)
	}
	if r.Back = backOf(r, survey); r.Back != nil {
		r.planReturn(survey)
	}
	r.contain(group)
	if r.MovesHosts() && r.Target.Follows {
		// The parameter may change meanwhile, so launches need a version that names the image.
		r.Target.Version = 0
	}
	if problem := r.planSupply(op, survey); problem != nil {
		return nil, problem
	}
	r.chooseStrategy(obstacle)
	r.noteOldFirmware(survey)
	return r, nil
}

// Idle reports whether the refresh has nothing at all to do.
func (r *Refresh) Idle() bool {
	if r.Request.Restore || r.Overrides.Owner != r.Overrides.Set {
		return !r.Overrides.Active && r.Request.Restore
	}
	if r.Request.Rollback && r.Supplants != r.Target.Version {
		return false
	}
	asked := cmp.Or(r.Request.TemplateVersion, r.Overrides.Template.Version)
	return r.Total == 0 && slices.Equal(r.Target.LaunchOverrides, r.LaunchOverrides) &&
		r.Target.Version == r.Target.Source.Number && r.Overrides.Template == fleet.TemplateRef{ID: r.Target.Source.Template, Version: asked}
}

// policy is what is to become of an outdated member that is protected or in
// Standby; it is empty for any other.
func (r *Refresh) policy(member fleet.Member) string {
	switch outdated, ok := r.Todo[member.ID]; {
	case !ok || outdated.Urgent:
		return ""
	case member.Standby():
		return cmp.Or(r.Request.Standby, PolicyWait)
	case r.Overrides.ProtectedByOwner(member):
		return cmp.Or(r.Request.Protected, PolicyWait)
	}
	return ""
}

// aimAt lists the chosen members as outdated, each with its way of changing.
// It returns why the first that cannot be swapped cannot.
func (r *Refresh) aimAt(survey Survey, now time.Time, chosen func(fleet.Member, fleet.Drift) bool) (obstacle string) {
	aim, group := r.Aim(), survey.Group
	r.Todo, r.Hosts, r.HostsRead = map[fleet.InstanceID]Outdated{}, aim.Hosts(group, survey.Members), now
	for _, member := range group.Members {
		instance, listed := survey.Instances[member.ID]
		drift := aim.Drift(group, instance, survey.Versions[member.Template])
		if !member.Present() || !listed || instance.State.Ending() || !chosen(member, drift) {
			continue
		}
		var why string
		outdated, root := Outdated{Urgent: r.Reversed}, survey.Roots[instance.Root.Volume]
		if own := fleet.DocumentsOf(group.Tags, instance.Tags); own != fleet.DocumentsOf(group.Tags) {
			outdated.Documents = own
		}
		switch image := survey.Images[aim.Image]; {
		case r.Request.NoSwap:
			why = "new instances were asked for"
		case drift == fleet.OtherDrift:
			why = "more than the image changes"
		case instance.State == fleet.Stopped || instance.State == fleet.Stopping || member.Standby():
			why = fmt.Sprintf("%s is not in service", member.ID)
		case image == nil:
			why = fmt.Sprintf("%s no longer exists", aim.Image)
		default:
			why = fleet.SwapObstacle(instance, *image, survey.Firmware[instance.Placement.Host])
		}
		if why == "" && r.Request.Strategy != fleet.Replace && r.Request.Strategy != fleet.Surge {
			outdated.Swap = swapFacts(instance, root, survey.Images[instance.Image], survey.Images[aim.Image])
		} else if !member.Standby() {
			obstacle = cmp.Or(obstacle, why)
		}
		r.Todo[member.ID] = outdated
	}
	return obstacle
}

func swapFacts(instance fleet.Instance, root fleet.Volume, old, next *fleet.Image) *SwapFacts {
	root.Tags, root.AttachedTo, root.Created = root.Tags.Users(), nil, time.Time{}
	facts := &SwapFacts{Image: instance.Image, Root: instance.Root, RootVolume: root, Rollbacks: []job.RollbackMethod{job.ReturnRoot}}
	if old != nil && old.ID != next.ID && fleet.SwapObstacle(instance, *old, nil) == "" {
		facts.Rollbacks = append(facts.Rollbacks, job.SwapBack)
	}
	return facts
}

func (r *Refresh) checkTarget(survey Survey) *fleet.Error {
	target, image, group := r.Target, survey.Images[r.Target.Image], survey.ResourceGroup
	switch {
	case !image.Available():
		return fleet.Errorf(fleet.IncompatibleImage, "%s is %s, not available. Wait for it, or name another image.", image.ID, image.State)
	case target.Type != "" && !slices.Contains(survey.Type.Architectures, image.Architecture):
		return fleet.Errorf(fleet.IncompatibleImage, "%s is for %s, but a %s runs %s.", image.ID, image.Architecture, target.Type, fleet.List(survey.Type.Architectures)).Try("Name an image for that architecture with %s.", advice.Image)
	case target.Type != "" && !slices.ContainsFunc(survey.Group.Zones, func(zone string) bool { return slices.Contains(survey.Type.Zones, zone) }):
		return fleet.Errorf(fleet.NotOffered, "%s is not offered in %s, where the group %q is, but in %s. Give the group a subnet there.",
			target.Type, fleet.List(survey.Group.Zones), survey.Group.Name, cmp.Or(fleet.List(survey.Type.Zones), "no zone of this Region"))
	case fleet.IsMac(target.Type) && target.Source.Placement.Tenancy != fleet.TenancyHost && target.Source.Placement.ResourceGroup == "":
		return fleet.Errorf(fleet.InvalidInput, "A %s runs only on a Dedicated Host, but the launch template of %q has no host tenancy. Give it a host resource group first.", target.Type, survey.Group.Name)
	case group.ARN == "":
		return nil
	}
	if problem := group.CheckFamily(target.Type); problem != nil {
		return problem
	}
	licences := slices.Concat(target.Source.Licences, survey.ImageLicences)
	if !group.Accepts(licences) {
		return fleet.Errorf(fleet.IncompatibleImage, "%s would refuse to launch %s, which has no licence configuration that it accepts. Associate one with the image or name one in the template, "+
			"or give the resource group instance-launch-option=LICENSE_CONFIGURATION_NOT_REQUIRED.", group.ARN, image.ID)
	}
	return nil
}

// backOf finds the setup that most outdated members run.
func backOf(r *Refresh, survey Survey) *fleet.Setup {
	own := survey.Versions[survey.Group.Template]
	votes, setups := map[string]int{}, map[string]fleet.Setup{}
	for _, member := range survey.Group.Members {
		instance := survey.Instances[member.ID]
		if _, outdated := r.Todo[member.ID]; !outdated {
			continue
		}
		// The group's own version stands in for one that is the same, or has been deleted.
		source, exists := survey.Versions[member.Template]
		if !exists || source.Rest == own.Rest && (own.Image == string(instance.Image) || own.Indirect()) && own.Type == source.Type {
			source = own
		}
		setup := fleet.Setup{Source: source, Image: instance.Image, Type: instance.Type, Follows: source.Indirect()}
		if source.Image == string(setup.Image) && (source.Type == setup.Type || len(survey.Group.Types) > 0 || survey.Group.AnyType || source.AnyType) {
			setup.Version = source.Number
		}
		votes[setup.Fingerprint()]++
		setups[setup.Fingerprint()] = setup
	}
	back := setups[slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(a, b string) int { return votes[a] - votes[b] })]
	if image := survey.Images[back.Image]; image == nil || !image.Available() || back.Source.Template == "" {
		return nil
	}
	return &back
}

func (r *Refresh) chooseStrategy(obstacle string) {
	desired := r.Overrides.Owner.Desired
	switch {
	case !r.Request.IsAuto():
		r.Strategy, r.Because = r.Request.Strategy, "it was asked for"
	case slices.ContainsFunc(slices.Collect(maps.Values(r.Todo)), func(o Outdated) bool { return o.Swap != nil }):
		r.Strategy, r.Because = fleet.Swap, "only the image changes"
		if obstacle != "" {
			r.Because += " on some members; others are replaced, since " + obstacle
		}
	case r.Request.Ceiling(desired) > desired && (!r.Target.OnHost() || r.Supply.Spare > 0 || r.Request.Floor(desired) >= desired):
		r.Strategy, r.Because = fleet.Surge, "there is room to launch first, and a swap is ruled out: "+cmp.Or(obstacle, "only Standby members are left")
	default:
		r.Strategy, r.Because = fleet.Replace, "no host is free to launch on first, and a swap is ruled out: "+cmp.Or(obstacle, "only Standby members are left")
	}
}

const markReversed = "reversed"

// RollBack turns a refresh that has failed towards its old setup. Unless it was
// told not to roll back, whatever it has changed is outdated from now on.
func (r *Refresh) RollBack(op *Operation, survey Survey, now time.Time) {
	broken, remaining := map[fleet.InstanceID]Outdated{}, r.Todo
	for id, outdated := range remaining {
		if outdated.Urgent {
			broken[id] = outdated
		}
	}
	if !r.Reversed {
		r.Marks.Set(markReversed, now)
		if r.Back.LaunchOverrides != nil {
			r.Overrides.Pinned = time.Time{} // They are written with the version, which may be the same.
		}
	}
	r.Reverse(now)
	r.LaunchingCanary, r.Resurvey = false, false
	r.aimAt(survey, now, func(member fleet.Member, drift fleet.Drift) bool {
		return drift != fleet.NoDrift && slices.Contains(r.Changed, member.ID)
	})
	if r.Request.NoRollback {
		r.Todo = remaining
	} else {
		op.Say(now, "Rolling back to %s: %s to change back.", r.Back.Image, fleet.Count(len(r.Todo), "instance"))
	}
	maps.Copy(r.Todo, broken)
	op.Phase = operation.PhasePrepare
}

// DryRuns lists the calls of one swap, after the dry run that Auto Scaling will
// make when it is given the target (P1). Auto Scaling's own calls have no dry run.
func (r *Refresh) DryRuns(group fleet.Group) []action.Action {
	if r.Idle() {
		return nil
	}
	launch := action.TryTemplate{Source: r.Target.Source, Image: string(r.Target.Image), Type: r.Target.Type}
	if r.Target.Follows {
		launch.Image = r.Target.Source.Image
	}
	if len(group.Subnets) > 0 {
		launch.Subnet = group.Subnets[0]
	}
	for _, id := range slices.Sorted(maps.Keys(r.Todo)) {
		if facts := r.Todo[id].Swap; facts != nil {
			job := job.Job{Old: fleet.Spec{Instance: fleet.Instance{ID: id, Root: facts.Root}}}
			return []action.Action{launch, action.ReplaceRoot{Instance: id, Image: r.Target.Image}, job.RetiredTag()}
		}
	}
	return []action.Action{launch}
}
