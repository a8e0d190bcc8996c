package client

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
)

func (r *statusReader) addHosts(ctx context.Context) error {
	// An operation of another machine or engine shows only in its instance's tag.
	operations, shown := map[fleet.HostID]fleet.OperationID{}, slices.Clone(r.Of.Hosts)
	for _, instance := range r.Instances {
		operations[instance.Host], shown = instance.Operation, append(shown, instance.Host)
	}
	failed, err := r.Client.Watcher.FailedImages(ctx)
	if err != nil {
		return err
	}
	for _, host := range r.hosts.Where(func(h fleet.HostView) bool { return r.Of.Everything() || slices.Contains(shown, h.ID) }) {
		row := HostRow{
			HostStatus: host.Status(), Allocated: host.Allocated, Pool: host.Pool(), Operation: cmp.Or(host.Operation(), operations[host.ID]),
			Idle: host.Idle(), FailedImages: failed[host.ID],
		}
		if row.Idle {
			row.CostPerDay = cents(24 * r.Client.Prices().Host(ctx, row.Type))
		}
		r.Hosts = append(r.Hosts, row)
	}
	return r.unlessDenied(r.flagFirmware(ctx))
}

// flagFirmware holds each host against the newest macOS that Amazon has an image of for its
// hardware, or that another host of its type can boot. A scrub that is under way will update it (H14).
func (r *statusReader) flagFirmware(ctx context.Context) error {
	newest, firmware := map[string]string{}, map[fleet.HostID]fleet.Firmware{}
	for i, host := range r.Hosts {
		if !fleet.IsMac(host.Type) || host.Readiness == fleet.Scrubbing || host.Readiness.Lost() {
			continue
		}
		if _, read := newest[host.Type]; !read {
			ofType, err := r.Client.Cloud.Firmware(ctx, host.Type)
			if err != nil {
				return err
			}
			versions, err := r.Client.Cloud.AmazonsMacOS(ctx, host.Type)
			if err != nil {
				return err
			}
			maps.Copy(firmware, ofType)
			newest[host.Type] = fleet.NewestVersion(slices.Concat(append(slices.Collect(maps.Values(ofType)), versions)...))
		}
		if firmware[host.ID].TooOldFor(newest[host.Type]) {
			r.Hosts[i].CannotBoot = newest[host.Type]
		}
	}
	return nil
}

// InUse reports some hosts if each has an instance that is staying, so that no launch is due. Otherwise it gives nil.
func (c *Client) InUse(ctx context.Context, ids []fleet.HostID) (found []fleet.HostStatus, err error) {
	hosts, err := c.Watcher.View(ctx, 0)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		host, _ := hosts.Find(id)
		instances, err := c.Cloud.Instances(ctx, host.Instances...)
		if err != nil || !slices.ContainsFunc(host.Instances, func(id fleet.InstanceID) bool { return instances[id].State.Up() }) {
			return nil, err
		}
		found = append(found, host.Status())
	}
	return found, nil
}
