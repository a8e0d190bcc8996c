package allocator

import (
	"context"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/fleet/override"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
)

// GroupHosts says which hosts a group launches on as it stands; false if it needs none.
func (a *Allocator) GroupHosts(ctx context.Context, group fleet.Group) (choice fleet.HostChoice, onHosts bool, err error) {
	choice, _, onHosts, err = a.GroupPlacement(ctx, group)
	return choice, onHosts, err
}

// GroupPlacement is GroupHosts with the placement that its launch template names.
func (a *Allocator) GroupPlacement(ctx context.Context, group fleet.Group) (choice fleet.HostChoice, _ fleet.Placement, onHosts bool, err error) {
	source, err := a.Cloud.TemplateVersion(ctx, group.Template)
	setup := asg.TargetOf(asg.Request{}, group, source, "")
	if err != nil || !setup.OnHost() {
		return choice, source.Placement, false, err
	}
	var members []fleet.HostID
	if name := source.Placement.ResourceGroup; name != "" {
		members, err = a.Cloud.ResourceGroupHosts(ctx, name)
	}
	return setup.Hosts(group, members), source.Placement, true, err
}

// Demand reads what is counting on hosts.
func (a *Allocator) Demand(ctx context.Context, hosts fleet.Hosts) (capacity.Demand, error) {
	demand := capacity.Demand{Warm: map[string]int{}, Short: map[fleet.HostID]string{}}
	configured, err := a.Settings.Config(ctx)
	if err != nil {
		return demand, err
	}
	for name, pool := range configured.Pools {
		demand.Warm[name] = pool.Warm
	}
	stopped, err := a.Cloud.InstancesIn(ctx, fleet.Stopping, fleet.Stopped, fleet.ShuttingDown)
	if err != nil {
		return demand, err
	}
	for _, instance := range stopped {
		if demand.Leaving = append(demand.Leaving, instance.ID); instance.OnHost() && instance.State != fleet.ShuttingDown {
			demand.Stopped = append(demand.Stopped, instance)
		}
	}
	if !slices.ContainsFunc(hosts, func(h fleet.HostView) bool { return h.InResourceGroup || h.AutoPlacement }) {
		return demand, nil
	}
	groups, err := a.Cloud.Groups(ctx, false)
	if err != nil {
		return demand, err
	}
	for _, group := range groups {
		// A refresh lowers the desired size while it waits for hosts.
		if !override.Short(group) && group.Tags.Operation() == "" {
			continue
		}
		choice, onHosts, err := a.GroupHosts(ctx, group)
		if err != nil {
			return demand, err
		}
		for _, host := range hosts {
			if onHosts && choice.Allows(host.Host) {
				demand.Short[host.ID] = group.Name
			}
		}
	}
	return demand, nil
}
