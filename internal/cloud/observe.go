package cloud

import (
	"context"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
)

// Observe reads what some jobs need, apart from hosts, with one call per kind and page.
func (a *Account) Observe(ctx context.Context, query fleet.Query) (seen fleet.Observation, err error) {
	if seen.Instances, err = a.Instances(ctx, query.Instances...); err != nil {
		return seen, err
	}
	running := slices.DeleteFunc(slices.Clone(query.Health), func(id fleet.InstanceID) bool {
		return seen.Instances[id].State != fleet.Running && slices.Contains(query.Instances, id)
	})
	if seen.Health, err = a.Health(ctx, running...); err != nil {
		return seen, err
	}
	if seen.Volumes, err = a.Volumes(ctx, query.Volumes...); err != nil {
		return seen, err
	}
	if seen.Interfaces, err = a.interfaces(ctx, query.Interfaces); err != nil {
		return seen, err
	}
	if seen.Swaps, err = a.swaps(ctx, query.Swaps); err != nil {
		return seen, err
	}
	if seen.Targets, err = a.targets(ctx, query.Targets); err != nil {
		return seen, err
	}
	seen.Commands, err = a.invocations(ctx, query.Commands)
	return seen, err
}
