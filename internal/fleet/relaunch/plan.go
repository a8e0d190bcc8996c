package relaunch

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// Plan runs every check that needs no call, and plans an operation's job. It changes nothing.
func Plan(op *Operation, survey Survey, now time.Time) (*job.Job, *fleet.Error) {
	p := planner{op: op, ask: op.Relaunch, survey: survey, spec: survey.Spec}
	p.job = &job.Job{
		Operation: op.ID, Old: p.spec, Current: p.spec.ID, Leaving: p.spec.ID, Since: now,
		Options:  job.Options{Documents: fleet.DocumentsOf(p.spec.Tags), DeleteRoot: p.ask.Request.DeleteRoot, Unasked: op.Trigger != "", Hung: p.ask.RebootFirst, InitRate: p.ask.Request.InitRate},
		Progress: job.Progress{Host: p.spec.Placement.Host},
	}
	p.job.InstanceStore = survey.InstanceStore
	p.job.Private = !slices.ContainsFunc(p.spec.Interfaces, func(nic fleet.Interface) bool { return nic.PublicIP != "" || nic.ElasticIP != "" })
	p.job.StaysPut = !slices.ContainsFunc(survey.Hosts, func(h fleet.HostView) bool {
		return h.AutoPlacement && h.ID != p.spec.Placement.Host && h.Zone == p.spec.Placement.Zone && h.Takes(p.spec.Type)
	})
	if survey.KnownHost().Failed {
		p.job.FailedHost = p.spec.Placement.Host
	}
	p.job.Back = p.build(survey.OldImage, p.spec.Type, p.spec.UserData)
	p.job.Want = p.job.Back
	var problem *fleet.Error
	switch {
	case op.Kind == operation.KindStart:
		problem = p.start()
	case op.Kind == operation.KindPark:
		problem = p.park()
	case op.Kind == operation.KindLaunch:
		problem = p.launch()
	case op.Kind == operation.KindTerminate:
		problem = p.terminate()
	case op.Kind == operation.KindReset:
		problem = p.reset()
	case op.Kind == operation.KindRetire:
		p.retire()
	case survey.Earlier != nil:
		problem = p.rollBack(*survey.Earlier)
	default:
		problem = p.relaunch()
	}
	if problem != nil {
		return nil, problem
	}
	p.dropWhatNeedsTheOldRoot()
	if p.job.Documents.Drain == "" {
		p.job.Route = slices.DeleteFunc(p.job.Route, func(phase operation.Phase) bool { return phase == operation.PhaseDrain })
	}
	return p.job, nil
}

type planner struct {
	op     *Operation
	ask    *Relaunch
	survey Survey
	spec   fleet.Spec
	job    *job.Job
}

func (p *planner) build(image *fleet.Image, instanceType string, userData fleet.Secret) fleet.Build {
	build := fleet.Build{
		Image: p.spec.Image, Type: instanceType, UserData: userData, RootDevice: p.spec.Root.Device, RootGiB: p.spec.RootVolume.GiB,
		OnHost: fleet.IsMac(instanceType) || p.spec.OnHost() && !fleet.IsMac(p.spec.Type),
	}
	if image != nil {
		build.Image, build.RootDevice, build.RootGiB = image.ID, cmp.Or(image.RootDevice, build.RootDevice), max(build.RootGiB, image.RootGiB)
		for _, data := range p.spec.Data {
			if slices.Contains(image.Devices, data.Device) {
				build.Suppress = append(build.Suppress, data.Device)
			}
		}
	}
	if build.OnHost {
		build.Hosts = p.survey.UsualHosts(instanceType)
	}
	return build
}

func (p *planner) start() *fleet.Error {
	p.job.OnlyStarts = true
	switch p.spec.State {
	case fleet.Stopping:
		p.job.Route = job.RouteOf(fleet.Move)[1:]
	case fleet.Stopped:
		p.job.Route = job.RouteOf(fleet.Move)[2:]
	default:
		// The read may be from before a stop (I3), so the hosts are planned in case it was.
		_ = p.findHosts()
		p.job.Route, p.job.Search.Reserved = []operation.Phase{operation.PhaseHealth, operation.PhaseTidy}, nil
		return nil
	}
	return p.findHosts()
}

func (p *planner) park() *fleet.Error {
	if p.spec.NoStop && p.spec.State.Up() {
		return fleet.ProtectedFrom("stop", p.spec.ID)
	}
	p.job.Park, p.job.Route = true, []operation.Phase{operation.PhaseDrain, operation.PhaseStop, operation.PhaseTidy}
	p.job.ParkedTags = p.survey.KnownHost().ParkedTags()
	return nil
}

func (p *planner) relaunch() *fleet.Error {
	request, j := p.ask.Request, p.job
	userData := p.spec.UserData
	if p.ask.UserData != nil {
		userData = *p.ask.UserData
	} else if p.survey.TemplateChanged() {
		userData = p.survey.Template.Spec.UserData
	}
	j.Want = p.build(p.survey.Image, p.survey.Type.Name, userData)
	named := request.All()
	d := difference{
		image:    j.Want.Image != p.spec.Image,
		kind:     j.Want.Type != p.spec.Type,
		userData: !bytes.Equal(userData, p.spec.UserData),
		host:     len(named) > 0 && !slices.Contains(named, p.spec.Placement.Host),
	}
	if p.ask.Declared != nil {
		if problem := p.compareWithTemplate(&d); problem != nil {
			return problem
		}
	}
	if request.IfChanged && d.none() {
		return nil
	}
	if problem := p.checkImage(d); problem != nil {
		return problem
	}
	choice, problem := chooseStrategy(request.Strategy, d, p.survey)
	if problem != nil {
		return problem
	}
	j.Strategy, j.Because, j.Route = choice.Strategy, choice.Because, job.RouteOf(choice.Strategy)
	if problem := cmp.Or(p.checkStrategy(), p.checkHardware(d)); problem != nil {
		return problem
	}
	if !j.Unasked {
		j.Rollbacks = rollbackMethods(j.Strategy, d, p.survey)
	}
	switch {
	case j.Strategy == fleet.Swap:
		return p.planSwap(d)
	case p.ask.RebootFirst && j.FailedHost == "":
		j.Route = []operation.Phase{operation.PhaseReboot, operation.PhaseHealth, operation.PhaseTidy}
	case p.ask.Saved != nil:
		j.Route, j.Terminated, j.Changed, j.ReuseRoot = j.Route[1:], true, true, true
	case j.Strategy == fleet.Move && d.kind && request.IsAuto():
		j.MayReplace = p.survey.Image != nil && p.survey.Image.Available() && !p.spec.NoTermination && !p.spec.NoStop
	}
	return p.findHosts()
}

func (p *planner) planSwap(d difference) *fleet.Error {
	j, image := p.job, p.survey.Image
	j.Swap = &job.RootSwap{}
	if d.image || p.survey.Swapped {
		j.Swap.Image = j.Want.Image
	}
	// The hosts are planned for the replace that follows a refused swap, and for
	// the move that follows the host's failure. None is bought or held for either.
	warnings := slices.Clone(j.Warnings)
	j.MayReplace = p.findHosts() == nil && p.ask.Request.IsAuto() && image != nil && image.Available() && !p.spec.Spot
	j.Route, j.Warnings = job.RouteOf(fleet.Swap), warnings
	j.Search.Reserved = slices.DeleteFunc(j.Search.Reserved, func(host fleet.HostID) bool { return host != p.spec.Placement.Host || !j.MayReplace })
	return p.checkNamedHosts()
}

// AllDryRuns lists the calls of every strategy, for an instance that is to stay as it is.
func AllDryRuns(spec fleet.Spec) []action.Action {
	p := planner{survey: Survey{InstanceHosts: fleet.InstanceHosts{Spec: spec}}, spec: spec}
	job := job.Job{
		Operation: "doctor", Old: spec, Want: p.build(nil, spec.Type, spec.UserData), Swap: &job.RootSwap{},
		Route: slices.Concat(job.RouteOf(fleet.Swap), job.RouteOf(fleet.Move), job.RouteOf(fleet.Replace)),
	}
	if spec.Placement.Host != "" {
		job.Search.Reserved = []fleet.HostID{spec.Placement.Host}
	}
	return job.DryRuns()
}
