package account

import (
	"cmp"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

func onOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// view leaves out what AWS has been seen to leave out (H6).
func (h *host) view() types.Host {
	if h.described != nil {
		view := *h.described
		view.Tags, view.HostProperties = h.tags.list(), new(orZero(view.HostProperties))
		return view
	}
	view := types.Host{
		HostId: &h.id, OwnerId: new(ID), State: h.state, ClientToken: optional(h.token),
		AvailabilityZone: &h.zone.name, AvailabilityZoneId: &h.zone.id,
		AllocationTime: new(h.allocated), ReleaseTime: optional(h.released),
		AutoPlacement: types.AutoPlacement(onOff(h.autoPlacement)), HostRecovery: types.HostRecovery(onOff(h.recovery)),
		HostMaintenance: h.maintenance, AllowsMultipleInstanceTypes: types.AllowsMultipleInstanceTypesOff,
		HostProperties:                     &types.HostProperties{InstanceType: &h.instanceType, Sockets: new(int32(1)), TotalVCpus: new(vCPUs(h.instanceType))},
		MemberOfServiceLinkedResourceGroup: new(h.group != nil),
		Tags:                               h.tags.list(),
	}
	if i := h.occupant; i != nil {
		view.Instances = []types.HostInstance{{InstanceId: &i.id, InstanceType: &h.instanceType, OwnerId: new(ID)}}
	}
	if h.state == types.AllocationStateAvailable && !h.noCapacity {
		var free int32
		if h.showsCapacity() {
			free = 1
		}
		view.AvailableCapacity = &types.AvailableCapacity{
			AvailableVCpus:            new(free * vCPUs(h.instanceType)),
			AvailableInstanceCapacity: []types.InstanceCapacity{{InstanceType: &h.instanceType, AvailableCapacity: &free, TotalCapacity: new(int32(1))}},
		}
	}
	return view
}

func (a *Account) describeHosts(_ *wire.Call, in *ec2.DescribeHostsInput) (*ec2.DescribeHostsOutput, error) {
	found, next, err := describe(a, &a.views.hosts, listing[types.Host]{
		kind: hostKind, maxPage: 500,
		tags: func(h *types.Host) []types.Tag { return h.Tags },
		fields: map[string]func(*types.Host) []string{
			"auto-placement":    func(h *types.Host) []string { return one(h.AutoPlacement) },
			"availability-zone": func(h *types.Host) []string { return text(h.AvailabilityZone) },
			"client-token":      func(h *types.Host) []string { return text(h.ClientToken) },
			"instance-type":     func(h *types.Host) []string { return text(h.HostProperties.InstanceType) },
			"state": func(h *types.Host) []string {
				if h.State == types.AllocationStatePending {
					return nil // The filter's documentation does not have it (H9).
				}
				return one(h.State)
			},
		},
	}, query{in.HostIds, in.Filter, in.MaxResults, in.NextToken})
	return &ec2.DescribeHostsOutput{Hosts: found, NextToken: next}, err
}

func (a *Account) describeMacHosts(_ *wire.Call, in *ec2.DescribeMacHostsInput) (*ec2.DescribeMacHostsOutput, error) {
	found, next, err := describe(a, &a.views.macHosts, listing[types.MacHost]{
		kind: hostKind, maxPage: 500,
		fields: map[string]func(*types.MacHost) []string{
			"availability-zone": func(m *types.MacHost) []string { return one(a.hostByID[*m.HostId].zone.name) },
			"instance-type":     func(m *types.MacHost) []string { return one(a.hostByID[*m.HostId].instanceType) },
		},
	}, query{in.HostIds, in.Filters, in.MaxResults, in.NextToken})
	return &ec2.DescribeMacHostsOutput{MacHosts: found, NextToken: next}, err
}

func (a *Account) allocateHosts(call *wire.Call, in *ec2.AllocateHostsInput) (*ec2.AllocateHostsOutput, error) {
	instanceType, quantity := aws.ToString(in.InstanceType), int(aws.ToInt32(in.Quantity))
	initial, err := tagsAtCreation(in.TagSpecifications, hostKind)
	if err != nil {
		return nil, err
	}
	if err := call.Authorize(a.creating(call, hostKind, initial[hostKind])...); err != nil {
		return nil, err
	}
	z, err := a.zoneNamed(aws.ToString(cmp.Or(in.AvailabilityZone, in.AvailabilityZoneId)))
	if err = cmp.Or(err, a.checkType(instanceType)); err != nil {
		return nil, err
	}
	if quantity < 1 {
		return nil, invalidValue("The quantity must be at least 1.")
	}
	ids, err := a.recall(call.Action, in.ClientToken, in)
	if err != nil || ids != nil {
		return &ec2.AllocateHostsOutput{HostIds: ids}, err
	}
	if err := a.checkAllocation(instanceType, z, quantity); err != nil {
		return nil, err
	}
	for range quantity {
		h := a.allocate(instanceType, z, initial[hostKind], actorOf(call))
		h.token, h.maintenance = aws.ToString(in.ClientToken), cmp.Or(in.HostMaintenance, h.maintenance)
		h.autoPlacement, h.recovery = in.AutoPlacement == types.AutoPlacementOn, in.HostRecovery == types.HostRecoveryOn
		if wait := time.Duration(a.scenario.Timings.Allocate); wait > 0 {
			h.state = types.AllocationStatePending
			h.next = a.after(wait, func() { a.changeHost(h, func() { h.state = types.AllocationStateAvailable }) })
		}
		a.recordHost(h)
		ids = append(ids, h.id)
	}
	a.remember(call.Action, in.ClientToken, in, ids...)
	return &ec2.AllocateHostsOutput{HostIds: ids}, nil
}

// releaseHosts answers HTTP 200 even if it releases nothing (H10).
func (a *Account) releaseHosts(call *wire.Call, in *ec2.ReleaseHostsInput) (*ec2.ReleaseHostsOutput, error) {
	var targets []*resource
	for _, id := range in.HostIds {
		if h, ok := a.hostByID[id]; ok {
			targets = append(targets, h.resource)
		}
	}
	if err := call.Authorize(on(targets...)); err != nil {
		return nil, err
	}
	out := &ec2.ReleaseHostsOutput{Successful: []string{}, Unsuccessful: []types.UnsuccessfulItem{}}
	for _, id := range in.HostIds {
		refusal := wire.Errorf("Client.InvalidHostID.NotFound", "The host '%s' does not exist.", id)
		if h, ok := a.hostByID[id]; ok {
			refusal = a.checkRelease(h)
		}
		if refusal != nil {
			out.Unsuccessful = append(out.Unsuccessful, types.UnsuccessfulItem{
				ResourceId: &id, Error: &types.UnsuccessfulItemError{Code: &refusal.Code, Message: &refusal.Message},
			})
			continue
		}
		a.release(a.hostByID[id])
		out.Successful = append(out.Successful, id)
	}
	return out, nil
}
