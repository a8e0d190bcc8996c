package events

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity/sizing"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/store"
	"github.com/macwarden/macwarden/internal/wording"
)

// buyingTime is how much of a sweep may go on purchases. The next sweep goes on.
const buyingTime = 25 * time.Second

// sweepCapacity gives each group with a capacity policy the hosts and Macs that it asks for.
// It returns the hosts whose Macs only the first 24 hours keep.
func (w *Warden) sweepCapacity(ctx context.Context, groups []fleet.Group, hosts fleet.Hosts, running locks) (unneeded []fleet.HostID, _ error) {
	configured, err := w.Settings.Config(ctx)
	if err != nil {
		return nil, err
	}
	var failures []error
	for _, group := range groups {
		failures = append(failures, w.keepTerminationPolicy(ctx, group, configured.Capacity[group.Name].Follow))
	}
	short, deadline := 0.0, w.Clock.Now().Add(buyingTime)
	for _, name := range slices.Sorted(maps.Keys(configured.Capacity)) {
		s := &sizer{Warden: w, name: name, settings: configured.Capacity[name], running: running, deadline: deadline}
		err := s.runUntilLaunched(ctx, groups, hosts)
		if _, refused := cloud.AsRefusal(err); refused || errors.As(err, new(*fleet.Error)) {
			s.short, err = true, s.tell(ctx, "stopped", "is not being sized", wording.Text(cloud.Explain(err).Advice()))
		}
		if failures, unneeded = append(failures, ignoreConflict(err)), append(unneeded, s.unneeded...); s.short {
			short++
		}
	}
	if len(configured.Capacity) > 0 {
		w.Measure(Metric{wiring.MetricGroupsShortOfCapacity, short})
	}
	return unneeded, errors.Join(failures...)
}

// A sizer is one sweep's work on one group.
type sizer struct {
	*Warden
	name     string
	settings config.Capacity
	running  locks
	deadline time.Time

	policy sizing.Policy
	survey sizing.Survey
	// placement is that of the group's launch template.
	placement fleet.Placement
	row       store.Row[sizing.State]
	group     sizing.Group
	unneeded  []fleet.HostID
	// gotHost is set once a host has been bought, or added to the resource group.
	gotHost bool
	// short is set if a window is about to open without its Macs, or if the policy cannot be carried out at all.
	short bool
}

func (s *sizer) tell(ctx context.Context, key, subject string, lines ...string) error {
	return s.Tell(ctx, "capacity/"+s.name+"/"+key, "the group "+s.name+" "+subject, lines...)
}

// may reports whether neither a pause nor observeOnly holds some work back.
func (s *sizer) may(ctx context.Context, key, work string) (bool, error) {
	held, err := s.held(ctx, "capacity/"+s.name+"/"+key, fmt.Sprintf("%s for the capacity policy of the group %q", work, s.name))
	return !held && err == nil, err
}

// runUntilLaunched looks again soon after it has got a host, so that waiting builds do not lose a minute at each step.
func (s *sizer) runUntilLaunched(ctx context.Context, groups []fleet.Group, hosts fleet.Hosts) error {
	for {
		s.gotHost = false
		if err := s.run(ctx, groups, hosts); err != nil || !s.gotHost || !s.Clock.Now().Before(s.deadline) {
			return err
		}
		err := s.Clock.Sleep(ctx, fleet.UsualLag)
		if err == nil {
			groups, err = s.Cloud.Groups(ctx, true)
		}
		if err == nil {
			hosts, err = s.Watcher.View(ctx, fleet.StackTiming.Settle.D())
		}
		if err != nil {
			return err
		}
	}
}

func (s *sizer) run(ctx context.Context, groups []fleet.Group, hosts fleet.Hosts) (err error) {
	if s.policy, err = s.settings.Policy(s.name); err != nil {
		return fleet.Errorf(fleet.InvalidInput, "Its capacity policy has a mistake: %v", err)
	}
	if s.row, err = s.Store.Capacities.Get(ctx, s.name); err != nil {
		return err
	}
	if err := errors.Join(s.look(ctx, groups, hosts), s.finishOrder(ctx)); err != nil || !s.survey.Settled() {
		return err
	}
	queue, err := s.readQueue(ctx)
	if err != nil {
		return err
	}
	if err := s.remember(ctx, queue); err != nil {
		return err
	}
	s.survey.State = s.row.Value
	s.group = s.survey.Judge(queue, s.Clock.Now())
	d := s.policy.Decide(s.group, s.Clock.Now())
	s.unneeded = d.Unneeded
	bought, err := s.buy(ctx, d.Buy)
	return errors.Join(err, s.join(ctx), s.release(ctx, d.Release), s.resize(ctx, d), s.recall(ctx, d.Recall), s.retire(ctx, d), s.warn(ctx, d.Supply+d.Recall+bought))
}

func (s *sizer) look(ctx context.Context, groups []fleet.Group, hosts fleet.Hosts) error {
	i := slices.IndexFunc(groups, func(g fleet.Group) bool { return g.Name == s.name })
	if i < 0 {
		return fleet.Errorf(fleet.NotManaged, "The configuration has a capacity policy for %q, but no Auto Scaling group of that name has the tag %s=true.", s.name, fleet.TagManaged)
	}
	group := groups[i]
	if group.Unsupported != "" {
		return fleet.Errorf(fleet.InvalidInput, "A capacity policy cannot size the group %q: %s.", s.name, group.Unsupported)
	}
	choice, placement, onHosts, err := s.Allocator.GroupPlacement(ctx, group)
	if err != nil {
		return err
	}
	if !onHosts || !fleet.IsMac(choice.Type) || placement.Host != "" {
		return fleet.Errorf(fleet.InvalidInput, "A capacity policy needs a group that launches Macs through a host resource group or by auto-placement, and %q does not.", s.name)
	}
	s.placement, s.survey = placement, sizing.Survey{Group: group, Choice: choice, Hosts: hosts, Scrub: fleet.UsualDurations(choice.Type).Scrub}
	var members []fleet.InstanceID
	for _, member := range group.Members {
		members = append(members, member.ID)
	}
	s.survey.Instances, err = s.Cloud.Instances(ctx, members...)
	for _, id := range members {
		switch kind, tags := s.running.kindOn(id), s.survey.Instances[id].Tags; {
		case kind == operation.KindRetire:
			s.survey.Retiring = append(s.survey.Retiring, id)
		case kind != "" || tags.Operation() != "" || tags.AsksForReset() || !tags.Managed():
			s.survey.Busy = append(s.survey.Busy, id)
		}
	}
	return err
}

// readQueue takes a queue that it may not read for one that is not known, so that a schedule still holds.
func (s *sizer) readQueue(ctx context.Context) (sizing.Queue, error) {
	if !s.policy.Queue {
		return sizing.Queue{}, nil
	}
	now, why := s.Clock.Now(), "CloudWatch has no value of the last 10 minutes for one of its metrics."
	series, err := s.Cloud.Metrics(ctx, s.settings.Queue.All(), time.Minute, now.Add(-sizing.QueueWindow), now)
	if refusal, refused := cloud.AsRefusal(err); refused {
		why = refusal.Error() + "."
	} else if err != nil {
		return sizing.Queue{}, err
	}
	queue := sizing.QueueOf(series, now)
	if queue.Known || s.row.Value.Peaks.Age() <= time.Hour {
		// In a policy's first hour, whatever publishes the queue may be just as new.
		return queue, nil
	}
	return queue, s.tell(ctx, "queue", "has no queue to go by", why, fmt.Sprintf("No Mac of the group %q is retired and no host released until its queue can be read again.", s.name))
}

func (s *sizer) remember(ctx context.Context, queue sizing.Queue) error {
	state := &s.row.Value
	before, _ := json.Marshal(state) // plain data cannot fail
	if state.Update(s.survey.Hosts, s.survey.Instances, s.Clock.Now()); s.policy.Queue {
		state.Peaks.Note(queue.Lasting, s.Clock.Now())
	}
	if after, _ := json.Marshal(state); string(after) == string(before) {
		return nil
	}
	return s.Store.Capacities.Put(ctx, &s.row)
}

// warn raises the alarm before a window opens short, and says what stands in the way.
func (s *sizer) warn(ctx context.Context, supply int) error {
	opening, atRisk := s.policy.AtRisk(supply, s.Clock.Now())
	if s.short = atRisk; !atRisk {
		return nil
	}
	why := "macwarden is paused or only observes, or is still buying."
	switch {
	case opening.Macs > s.group.Size.Max && !s.policy.Follow:
		why = fmt.Sprintf("The group's max size is %d. Raise it to %d.", s.group.Size.Max, s.policy.MaxHosts)
	case len(s.group.Hosts) >= s.policy.MaxHosts:
		why = fmt.Sprintf("It holds its maxHosts of %d, and some of those are being scrubbed, have failed or are taken. See which with: macwarden status", s.policy.MaxHosts)
	case s.row.Value.Refusal != "":
		why = s.row.Value.Refusal + " macwarden asks again every two minutes."
	}
	return s.tell(ctx, fmt.Sprint("short/", opening.Opens.Unix()), "is short of hosts",
		fmt.Sprintf("The group %q is to have %s from %s, and has hosts for %d.", s.name, fleet.Count(opening.Macs, "Mac"), fleet.Moment(opening.Opens), supply), why)
}
