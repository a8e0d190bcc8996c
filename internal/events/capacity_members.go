package events

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/capacity/sizing"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/steps/registry"
)

// idleCPU is the percentage below which a Mac is taken to run no build.
const idleCPU = 10

func (s *sizer) resize(ctx context.Context, d sizing.Decision) error {
	desired, changes := s.survey.NewDesired(s.group, d, s.Clock.Now())
	if !changes || s.policy.Follow {
		return nil
	}
	if may, err := s.may(ctx, "resize", fmt.Sprintf("set the desired size to %d", desired)); !may {
		return err
	}
	s.row.Value.Resized = s.Clock.Now()
	if err := s.Store.Capacities.Put(ctx, &s.row); err != nil {
		return err
	}
	s.Log.Info("resizing a group", "group", s.name, "from", s.survey.Group.Desired, "to", desired)
	return s.Cloud.Do(ctx, action.ResizeGroup{Group: s.name, Desired: &desired})
}

// recall puts Macs that are draining back to work.
func (s *sizer) recall(ctx context.Context, count int) error {
	for _, id := range s.survey.Retiring[:count] {
		op, err := s.Store.Operation(ctx, s.running[string(id)].Value.Operation)
		if op != nil && op.Head().WindDown == nil {
			err = s.Registry.Cancel(ctx, op.Head(), fmt.Sprintf("the capacity policy of the group %q, which needs the Mac again", s.name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sizer) retire(ctx context.Context, d sizing.Decision) error {
	if d.Retire == 0 {
		return nil
	}
	if may, err := s.may(ctx, "retire", "retire "+fleet.Count(d.Retire, "Mac")); !may {
		return err
	}
	var macs []fleet.InstanceID
	for _, host := range d.Retirable {
		macs = append(macs, host.Mac)
	}
	cpu, err := s.Cloud.CPU(ctx, macs)
	if err != nil {
		return err
	}
	idle := func(id fleet.InstanceID) bool {
		percent, known := cpu[id]
		return known && percent < idleCPU
	}
	demand, err := s.Allocator.Demand(ctx, s.survey.Hosts)
	if err != nil {
		return err
	}
	left := s.survey.Hosts
	// With no drain to wait for a build, only a Mac that shows no sign of one may go.
	d.Retirable = slices.DeleteFunc(d.Retirable, func(h sizing.Host) bool {
		return fleet.DocumentsOf(s.survey.Group.Tags, s.survey.Instances[h.Mac].Tags).Drain == "" && (!idle(h.Mac) || s.group.Queue.Now > 0)
	})
	var failures []error
	for _, host := range d.ToRetire(s.group, idle) {
		if view, _ := left.Find(host.ID); demand.Keeps(view, left) {
			continue
		}
		op := relaunch.NewRetirement(host.Mac, s.name)
		op.ID = registry.IDByHand(string(op.Kind), fmt.Sprint(host.Mac, s.Clock.Now().Truncate(routineRetry).Unix()))
		failures, left = append(failures, s.launch(ctx, op)), left.Without(host.ID)
	}
	return errors.Join(failures...)
}
