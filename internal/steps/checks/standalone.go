package checks

import (
	"context"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
	"github.com/macwarden/macwarden/internal/store"
)

// Standalone runs the checks of a rollout over standalone Macs, and changes nothing. It checks the
// relaunches of the first most that are due. Each is checked again when its turn comes.
func (c *Checker) Standalone(ctx context.Context, op *standalone.Operation, most int) (*standalone.Rollout, error) {
	request := op.Standalone.Request
	candidates, err := c.Cloud.InstancesWithAnyOf(ctx, request.Tags.Keys())
	if err != nil {
		return nil, err
	}
	macs, problem := standalone.Select(request, candidates, c.Cloud.Region)
	if problem != nil {
		return nil, problem
	}
	image, undone, err := c.standaloneTarget(ctx, op)
	if err != nil {
		return nil, err
	}
	planned := &standalone.Operation{Header: op.Header}
	if planned.Standalone, problem = standalone.Plan(op, macs, image, undone, c.Clock.Now()); problem != nil {
		return nil, problem
	}
	r, jobs := planned.Standalone, map[fleet.InstanceID]*job.Job{}
	due := r.Due()
	for _, mac := range r.Macs {
		if !slices.Contains(due[:min(len(due), most)], mac.ID) {
			continue
		}
		draft := planned.Draft(mac, min(1, request.MaxNewHosts))
		draft.ID = op.ID
		if jobs[mac.ID], err = c.Relaunch(ctx, draft, false); err != nil {
			return nil, err
		}
	}
	hosts, err := c.Watcher.View(ctx, op.Timing.Settle.D())
	if err != nil {
		return nil, err
	}
	if problem := r.NoteChecks(jobs, hosts); problem != nil {
		return nil, problem
	}
	return r, c.checkAlarms(ctx, request.Alarms)
}

// standaloneTarget reads the image that a rollout names, or the rollout that a rollback undoes.
func (c *Checker) standaloneTarget(ctx context.Context, op *standalone.Operation) (image *fleet.Image, undone *standalone.Operation, err error) {
	switch request := op.Standalone.Request; {
	case request.Rollback:
		ended, err := store.Ended(ctx, c.Store, func(other *standalone.Operation) bool { return other.LockKey() == op.LockKey() })
		if err != nil {
			return nil, nil, err
		}
		undone, problem := standalone.LastRollout(request, ended)
		if problem != nil {
			return nil, nil, problem
		}
		return nil, undone, nil
	case request.Image != "":
		id, err := c.resolveImage(ctx, request.Image)
		if err == nil {
			image, err = c.Image(ctx, id)
		}
		return image, nil, err
	}
	return nil, nil, nil
}
