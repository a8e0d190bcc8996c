package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
	"github.com/macwarden/macwarden/internal/sim/snapshot"
	"github.com/macwarden/macwarden/internal/sim/timeline"
)

// makePlan rehearses a change, its alternatives and its rollback. An error means
// that the account cannot be simulated; a change that would fail is a plan.
func makePlan(ctx context.Context, r request) (*Plan, error) {
	main, err := r.rehearse(ctx)
	if err != nil {
		return nil, err
	}
	p := r.describe(main)
	options := r.options(main, p.To)
	outcomes, failures := make([]*rehearsal, len(options)), make([]error, len(options)+2)
	// Each simulation has a world of its own, and only reads the snapshot.
	var running sync.WaitGroup
	for n, option := range options {
		running.Go(func() { outcomes[n], failures[n] = option.request.rehearse(ctx) })
	}
	running.Go(func() { p.Range, failures[len(options)+1] = r.scrubRange(ctx, main, p) })
	p.Rollback, failures[len(options)] = r.rollback(ctx, main, p)
	running.Wait()
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	r.price(&p.Outcome)
	for n, option := range options {
		if option.Outcome = outcomes[n].Outcome; option.betterThan(p.Outcome) {
			r.price(&option.Outcome)
			p.Alternatives = append(p.Alternatives, option.Alternative)
		}
	}
	return p, nil
}

func (r request) describe(main *rehearsal) *Plan {
	op, summary := main.op, main.op.Summary()
	p := &Plan{
		Kind: summary.Kind, Target: summary.Target, Region: summary.Region, Deployed: r.Deployed, Outcome: main.Outcome, Because: summary.Because,
		InService: main.chart.Capacity[0].InService, Floor: main.chart.Floor, To: Setup{summary.Image, summary.Type},
		From: []Setup{}, Instances: []Journey{}, Loses: []string{}, Alternatives: []Alternative{}, Timings: []Timing{}, Notes: []string{},
	}
	for _, instance := range r.Copy.Instances {
		tags := fleet.Tags{fleet.TagImage: snapshot.Tag(instance.Tags, fleet.TagImage)}
		image := fleet.TrueImage(fleet.ImageID(aws.ToString(instance.ImageId)), fleet.VolumeID(snapshot.RootVolume(instance)), tags)
		if setup := (Setup{image, string(instance.InstanceType)}); !slices.Contains(p.From, setup) {
			p.From = append(p.From, setup)
		}
	}
	slices.SortFunc(p.From, func(a, b Setup) int { return cmp.Or(cmp.Compare(a.Image, b.Image), cmp.Compare(a.Type, b.Type)) })
	for _, gap := range r.Copy.Gaps {
		p.Assumptions = append(p.Assumptions, Assumption(gap))
	}
	if main.Refused() {
		return p
	}
	if job := jobOf(op); job != nil {
		p.Name = job.Old.Tags["Name"]
	}
	if len(p.From) > 0 {
		// A rollout over standalone Macs may change only one of the two.
		p.To = Setup{cmp.Or(p.To.Image, p.From[0].Image), cmp.Or(p.To.Type, p.From[0].Type)}
	}
	p.Initialization = r.initCost(summary, p.To.Image)
	p.EndsAt = r.Start.Add(Duration(p.Minutes)).UTC().Round(time.Minute)
	p.Chart = r.relabel(main.chart)
	p.Instances, p.Timings = journeys(p.Chart), r.timings(p)
	p.Loses, p.Notes = append(p.Loses, losses(op)...), append(p.Notes, r.notes(op)...)
	for _, warning := range summary.Warnings {
		p.Notes = append(p.Notes, "It will warn: "+warning)
	}
	return p
}

func (r request) initCost(summary operation.Summary, image fleet.ImageID) fleet.InitCost {
	roots, gib := 1, int32(0)
	switch {
	case summary.Strategy == "" || summary.Strategy == fleet.Move:
		return fleet.InitCost{}
	case summary.Refresh != nil:
		roots = summary.Refresh.Swapped + summary.Refresh.Launched
	}
	for _, described := range r.Copy.Images {
		if aws.ToString(described.ImageId) == string(image) {
			gib = snapshot.RootGiB(described)
		}
	}
	return changeOf(r.Draft).InitRate.Cost(roots, gib, r.InitPrice)
}

// relabel leaves out the hosts that have no part in the change, and the ids that the simulator made up.
func (r request) relabel(chart timeline.Chart) timeline.Chart {
	names, involved := map[string]string{"": ""}, map[string]bool{}
	for _, instance := range r.Copy.Instances {
		names[*instance.InstanceId], involved[*instance.InstanceId] = *instance.InstanceId, true
	}
	for _, instance := range r.Copy.Bystanders {
		names[*instance.InstanceId] = *instance.InstanceId
	}
	for _, host := range r.Copy.Hosts {
		names[*host.HostId] = *host.HostId
		for _, occupant := range host.Instances {
			names[aws.ToString(occupant.InstanceId)] = aws.ToString(occupant.InstanceId)
		}
	}
	var launches []timeline.Span
	for _, lane := range chart.Lanes {
		launches = append(launches, lane.Spans...)
	}
	slices.SortStableFunc(launches, func(a, b timeline.Span) int { return cmp.Compare(a.From, b.From) })
	instances, hosts := 0, 0
	for _, span := range launches {
		if _, named := names[span.Instance]; !named {
			instances++
			names[span.Instance], involved[span.Instance] = fmt.Sprint("new instance ", instances), true
		}
	}
	var lanes []timeline.Lane
	for _, lane := range chart.Lanes {
		if names[lane.Name] == "" {
			hosts++
			names[lane.Name], involved[lane.Name] = fmt.Sprint("new host ", hosts), true
		}
		kept := timeline.Lane{Name: names[lane.Name]}
		for _, span := range lane.Spans {
			involved[lane.Name] = involved[lane.Name] || involved[span.Instance]
			span.Instance = names[span.Instance]
			kept.Spans = append(kept.Spans, span)
		}
		if involved[lane.Name] {
			lanes = append(lanes, kept)
		}
	}
	// In the order that their turns come, a rollout reads as a staircase.
	slices.SortStableFunc(lanes, func(a, b timeline.Lane) int { return cmp.Compare(a.Spans[0].To, b.Spans[0].To) })
	chart.Lanes = lanes
	return chart
}

// journeys lists the instances that do anything but serve, the first to begin first.
func journeys(chart timeline.Chart) []Journey {
	all, position := []Journey{}, map[string]int{}
	for _, lane := range chart.Lanes {
		for _, span := range lane.Spans {
			if span.Instance == "" || span.From == 0 && span.Activity == timeline.Serving {
				continue
			}
			if _, listed := position[span.Instance]; !listed {
				position[span.Instance], all = len(all), append(all, Journey{Instance: span.Instance})
			}
			stage := Stage{Activity: span.Activity, Minute: minutes(span.From)}
			if lane.Name != span.Instance {
				stage.Host = lane.Name
			}
			all[position[span.Instance]].Stages = append(all[position[span.Instance]].Stages, stage)
		}
	}
	for _, journey := range all {
		slices.SortStableFunc(journey.Stages, func(a, b Stage) int { return cmp.Compare(a.Minute, b.Minute) })
	}
	slices.SortStableFunc(all, func(a, b Journey) int { return cmp.Compare(a.Stages[0].Minute, b.Stages[0].Minute) })
	return all
}

func losses(op operation.Operation) (lost []string) {
	if job := jobOf(op); job != nil {
		// The job is over, and says what is lost by the route that it had before it.
		before := *job
		before.Route = []operation.Phase{operation.PhaseFindHost}
		return before.Losses()
	}
	if macs := rolloutOf(op); macs != nil {
		if n := macs.Tally.Swapped + macs.Tally.Terminated; n > 0 {
			lost = append(lost, "the contents of "+fleet.Count(n, "root disk")+" (each old volume is kept, detached)")
		}
		if n := macs.Tally.Terminated; n > 0 {
			lost = append(lost, "the id of "+fleet.Count(n, "replaced instance"))
		}
		return lost
	}
	tally := refreshOf(op).Tally
	if tally.Swapped > 0 {
		lost = append(lost, "the root disk of "+fleet.Count(tally.Swapped, "swapped instance"))
	}
	if tally.Terminated > 0 {
		lost = append(lost, "the id, addresses and disks of "+fleet.Count(tally.Terminated, "terminated instance"))
		if refreshOf(op).InstanceStore {
			lost = append(lost, "the contents of the instance store of each that is terminated")
		}
	}
	return lost
}

// timings lists those that the end depends on.
func (r request) timings(p *Plan) []Timing {
	timings := []Timing{}
	if len(p.From) == 0 || !fleet.IsMac(p.From[0].Type) && !fleet.IsMac(p.To.Type) {
		return timings
	}
	add := func(of string, activity timeline.Activity, usual time.Duration, seen []fleet.Duration) {
		if len(seen) > 0 {
			usual = fleet.Median(seen)
		}
		if p.Chart.Shows(activity) {
			timings = append(timings, Timing{of, minutes(usual), len(seen)})
		}
	}
	old, next := fleet.UsualDurations(p.From[0].Type), fleet.UsualDurations(p.To.Type)
	add("scrub", timeline.Scrubbing, old.Scrub, r.Scrubs.Scrubs)
	add("swap", timeline.Swapping, next.Swap, r.Starts.Swaps)
	if p.Strategy != fleet.Swap || len(r.Starts.Boots) > 0 {
		add("boot", timeline.Booting, next.Boot, r.Starts.Boots)
	}
	return timings
}

func (r request) notes(op operation.Operation) (notes []string) {
	if names := r.drainDocuments(); len(names) > 0 {
		notes = append(notes, r.word(advice.New("%s is taken to run for %s on each instance; plan's %s changes that.", fleet.List(names), fleet.Span(r.DrainTakes), advice.DrainTakes)))
	}
	if summary := op.Summary(); summary.Refresh != nil && summary.Refresh.Total > 0 && len(r.drainDocuments()) == 0 {
		notes = append(notes, fleet.Capital(r.word(rollout.BuildsWillEnd(summary.Refresh.Total, summary.Refresh.Total))))
	}
	if r.holds {
		notes = append(notes, "It waits for your approval after the canary and at each checkpoint. These times assume that you approve at once.")
	}
	for _, hook := range r.Copy.Hooks {
		if name := aws.ToString(hook.LifecycleHookName); name != fleet.LaunchHook && name != fleet.TerminateHook {
			notes = append(notes, fmt.Sprintf("The lifecycle hook %q is taken to be completed at once.", name))
		}
	}
	for _, host := range r.Copy.Hosts {
		if host.State == "pending" && r.Copy.ScrubbingFor[*host.HostId] == 0 {
			notes = append(notes, "EC2 does not say how long a host has been scrubbing, so each that is now is given the whole time.")
			break
		}
	}
	if job := jobOf(op); job != nil && job.MayReplace && job.Strategy == fleet.Swap {
		erases := ""
		if job.InstanceStore {
			erases = ", which erases its instance store"
		}
		notes = append(notes, r.word(advice.New("If AWS refuses the swap, the instance is terminated and replaced instead%s; %s rules that out.", erases, advice.Strategy.To(fleet.Swap))))
	}
	if refresh := refreshOf(op); refresh != nil && len(refresh.Ignored) > 0 {
		notes = append(notes, "Left as they are: "+fleet.List(refresh.Ignored)+".")
	}
	return notes
}

// rollback rehearses the change once more, with an image that does not boot.
func (r request) rollback(ctx context.Context, main *rehearsal, p *Plan) (Rollback, error) {
	var back Rollback
	if job := jobOf(main.op); job != nil {
		back.How = job.DescribeRollback()
	} else if refresh := refreshOf(main.op); refresh != nil && refresh.Back != nil && !refresh.Request.NoRollback {
		back.How = "the group and its template return to " + string(refresh.Back.Image)
	} else if macs := rolloutOf(main.op); macs != nil && !macs.Request.NoRollback {
		back.How = "each Mac returns to its old root and type"
	}
	if back.How == "" || main.Error != nil || slices.ContainsFunc(p.From, func(s Setup) bool { return s.Image == p.To.Image }) {
		return back, nil
	}
	r.Copy.Unbootable = string(p.To.Image)
	failed, err := r.rehearse(ctx)
	if err != nil {
		return back, err
	}
	if levels := failed.chart.Capacity; failed.Error != nil && levels[len(levels)-1].InService >= p.InService {
		back.Minutes = failed.Minutes
	}
	return back, nil
}
