package relaunch

import (
	"cmp"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// FirstSpec stands for the old instance in a Mac's first launch.
func FirstSpec(declared Declaration, template fleet.TemplateLaunch, managed bool) fleet.Spec {
	tags := declared.AllTags(template.Spec.Tags, managed).With(fleet.TagUnsaved, "true").With(fleet.TagTemplate, template.Version.Rest)
	tags["Name"] = cmp.Or(tags["Name"], declared.Name)
	spec := fleet.Spec{Instance: fleet.Instance{Placement: template.Spec.Placement, Interfaces: slices.Clone(template.Spec.Interfaces), Tags: tags}}
	spec.Placement.Host = ""
	for i, nic := range spec.Interfaces {
		if nic.ID == "" && (nic.Index == 0 || nic.Subnet == "") {
			spec.Interfaces[i].Subnet = cmp.Or(declared.Subnet, nic.Subnet)
		}
	}
	return spec
}

// launch plans a declared Mac's first instance.
func (p *planner) launch() *fleet.Error {
	j, image, template := p.job, p.survey.Image, p.survey.Template
	j.Old.Image, j.Old.Type, j.Private, j.Back = image.ID, p.survey.Type.Name, template.Private, fleet.Build{}
	p.spec = j.Old
	j.Want = p.build(image, p.survey.Type.Name, template.Spec.UserData)
	p.takeSettings()
	j.Want.Spec.Root.DeleteOnTermination = !template.Root(image.RootDevice).Kept
	if problem := cmp.Or(p.checkImage(difference{image: true}), image.CheckHardware(j.Want.Type)); problem != nil {
		return problem
	}
	if p.spec.Placement.Zone == "" {
		// With no subnet it goes to the default one of its host's zone.
		j.Want.Hosts.Zones = p.survey.Type.Zones
	}
	j.Route = job.RouteOf(fleet.Replace)[2:]
	return p.findHosts()
}

// takeSettings gives any instance that the job launches the settings of its template, and names those that the old one lacks.
func (p *planner) takeSettings() (differences []string) {
	want, template := &p.job.Want, p.survey.Template
	spec, differences := template.Over(p.spec, want.RootDevice)
	for key, value := range template.Spec.RootVolume.Tags {
		spec.RootVolume.Tags = spec.RootVolume.Tags.With(key, value)
	}
	// The old instance and the build hold these.
	spec.UserData, spec.Tags, spec.Interfaces, spec.Data, spec.Addresses = nil, nil, nil, nil, nil
	want.Spec, want.RootGiB, want.InterfaceTags = &spec, max(want.RootGiB, spec.RootVolume.GiB), template.InterfaceTags
	want.Disks, want.Suppress = template.NewDisks(p.spec.Instance, want.RootDevice), slices.Compact(slices.Sorted(slices.Values(slices.Concat(want.Suppress, template.Suppress))))
	return differences
}

// compareWithTemplate adds to a difference what a declaration asks for besides an image and a type.
func (p *planner) compareWithTemplate(d *difference) *fleet.Error {
	declared, template := p.ask.Declared, p.survey.Template
	if d.host = declared.leaves(p.survey); !p.survey.TemplateChanged() {
		return nil
	}
	template.Spec.Interfaces = FirstSpec(*declared, template, false).Interfaces
	if fixed := template.Fixed(p.spec.Instance); len(fixed) > 0 {
		return fleet.Errorf(fleet.InvalidInput, "Version %d of %s has another %s than %s, which a Mac keeps for life.", template.Version.Number, template.Version.Template, fleet.List(fixed), p.spec.ID).
			Try("To terminate it and launch another, use %s.", advice.Recreate)
	}
	d.settings = p.takeSettings()
	return nil
}

// terminate plans a Mac's end.
func (p *planner) terminate() *fleet.Error {
	switch {
	case p.spec.NoTermination:
		return fleet.ProtectedFrom("termination", p.spec.ID)
	case p.spec.NoStop:
		return fleet.ProtectedFrom("stop", p.spec.ID)
	}
	p.job.Final, p.job.Route = true, []operation.Phase{operation.PhaseDrain, operation.PhaseTerminate, operation.PhaseTidy}
	return nil
}

// declaredHosts are those of a declaration's named hosts that have to be usable. A Mac may
// have hosts of several types and zones, and one that was released is no reason to refuse a swap.
func (p *planner) declaredHosts() []fleet.HostID {
	named := p.ask.Declared.named(p.survey)
	needsOne := p.op.Kind == operation.KindLaunch || p.ask.Declared.leaves(p.survey)
	suitable := slices.DeleteFunc(slices.Clone(named), func(id fleet.HostID) bool {
		host, listed := p.survey.Hosts.Find(id)
		return !listed || !host.Takes(p.job.Want.Type) || !slices.Contains(p.job.Want.Hosts.Zones, host.Zone)
	})
	if len(suitable) == 0 && needsOne && p.ask.Declared.Pool == "" && p.ask.Request.MaxNewHosts == 0 {
		// What is wrong with them says more than that there is no host.
		return named
	}
	return suitable
}
