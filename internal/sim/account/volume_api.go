package account

import (
	"cmp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

var volumeListing = listing[types.Volume]{
	kind: volumeKind, maxPage: 1000, idFilter: "volume-id",
	tags: func(v *types.Volume) []types.Tag { return v.Tags },
	fields: map[string]func(*types.Volume) []string{
		"volume-id":         func(v *types.Volume) []string { return text(v.VolumeId) },
		"status":            func(v *types.Volume) []string { return one(v.State) },
		"availability-zone": func(v *types.Volume) []string { return text(v.AvailabilityZone) },
		"attachment.instance-id": func(v *types.Volume) (ids []string) {
			for _, attachment := range v.Attachments {
				ids = append(ids, *attachment.InstanceId)
			}
			return ids
		},
	},
}

func (a *Account) describeVolumes(_ *wire.Call, in *ec2.DescribeVolumesInput) (*ec2.DescribeVolumesOutput, error) {
	found, next, err := describe(a, &a.views.volumes, volumeListing, query{in.VolumeIds, in.Filters, in.MaxResults, in.NextToken})
	return &ec2.DescribeVolumesOutput{Volumes: found, NextToken: next}, err
}

func (v *volume) inUse() error {
	return wire.Errorf("VolumeInUse", "%s is already attached to an instance", v.id)
}

func (a *Account) attachVolume(call *wire.Call, in *ec2.AttachVolumeInput) (*ec2.AttachVolumeOutput, error) {
	v, noVolume := find(a, a.volumes, volumeKind, in.VolumeId)
	i, noInstance := find(a, a.instanceByID, instanceKind, in.InstanceId)
	if err := cmp.Or(noVolume, noInstance); err != nil {
		return nil, err
	}
	if err := call.Authorize(on(v.resource, i.resource)); err != nil {
		return nil, err
	}
	switch device := aws.ToString(in.Device); {
	case v.instance != nil:
		return nil, v.inUse()
	case i.state != types.InstanceStateNameRunning && i.state != types.InstanceStateNameStopped:
		return nil, wire.Errorf("IncorrectState", "Instance '%s' is not 'running'.", i.id)
	case v.zone != i.zone:
		return nil, wire.Errorf("InvalidVolume.ZoneMismatch", "The volume '%s' is not in the same availability zone as instance '%s'", v.id, i.id)
	case i.volumeAt(device) != nil:
		return nil, invalidValue("Invalid value '%s' for unixDevice. Attachment point %[1]s is already in use", device)
	}
	a.attach(v, i, *in.Device, false)
	v.attachment = types.VolumeAttachmentStateAttaching
	a.after(attachTime, func() {
		if v.attachment == types.VolumeAttachmentStateAttaching {
			v.willChange()
			v.attachment = types.VolumeAttachmentStateAttached
		}
	})
	return &ec2.AttachVolumeOutput{VolumeId: &v.id, InstanceId: &i.id, Device: in.Device, State: v.attachment, AttachTime: new(v.attached)}, nil
}

func (a *Account) detachVolume(call *wire.Call, in *ec2.DetachVolumeInput) (*ec2.DetachVolumeOutput, error) {
	v, err := find(a, a.volumes, volumeKind, in.VolumeId)
	if err != nil {
		return nil, err
	}
	i, access := v.instance, on(v.resource)
	if i != nil {
		access = on(v.resource, i.resource)
	}
	if err := call.Authorize(access); err != nil {
		return nil, err
	}
	switch {
	case i == nil || v.attachment == types.VolumeAttachmentStateDetaching:
		return nil, wire.Errorf("IncorrectState", "Volume '%s' is not attached.", v.id)
	case valueOr(in.InstanceId, i.id) != i.id || valueOr(in.Device, v.device) != v.device:
		return nil, wire.Errorf("InvalidAttachment.NotFound", "Volume '%s' is not attached there.", v.id)
	case v.device == rootDevice && i.state != types.InstanceStateNameStopped:
		return nil, wire.Errorf("IncorrectState", "Unable to detach root volume '%s' from instance '%s'", v.id, i.id)
	}
	a.detach(v, attachTime)
	v.deleteOnTermination = false
	return &ec2.DetachVolumeOutput{VolumeId: &v.id, InstanceId: &i.id, Device: new(v.device), State: v.attachment}, nil
}

func (a *Account) modifyVolume(call *wire.Call, in *ec2.ModifyVolumeInput) (*ec2.ModifyVolumeOutput, error) {
	v, err := find(a, a.volumes, volumeKind, in.VolumeId)
	if err != nil {
		return nil, err
	}
	if err := call.Authorize(on(v.resource)); err != nil {
		return nil, err
	}
	if !v.modified.IsZero() && a.time.Now().Sub(v.modified) < modificationPause {
		return nil, wire.Errorf("IncorrectModificationState", "Volume %s cannot be modified in modification state OPTIMIZING", v.id)
	}
	next := v.disk
	if next.size = valueOr(in.Size, v.size); next.size < v.size {
		return nil, invalidValue("New size cannot be smaller than existing size")
	}
	if err := next.setPerformance(in.VolumeType, in.Iops, in.Throughput); err != nil {
		return nil, err
	}
	iops, throughput := next.performance()
	modification := &types.VolumeModification{
		VolumeId: &v.id, ModificationState: types.VolumeModificationStateModifying, StartTime: new(a.time.Now()), OriginalSize: new(v.size),
		TargetSize: &next.size, TargetVolumeType: next.volumeType, TargetIops: optional(iops), TargetThroughput: optional(throughput),
	}
	v.willChange()
	v.disk, v.modified = next, a.time.Now()
	return &ec2.ModifyVolumeOutput{VolumeModification: modification}, nil
}

func (a *Account) deleteVolume(call *wire.Call, in *ec2.DeleteVolumeInput) (*ec2.DeleteVolumeOutput, error) {
	v, err := find(a, a.volumes, volumeKind, in.VolumeId)
	if err != nil {
		return nil, err
	}
	if err := call.Authorize(on(v.resource)); err != nil {
		return nil, err
	}
	if v.instance != nil {
		return nil, v.inUse()
	}
	a.auditVolumeLoss(v, actorOf(call))
	v.remove()
	return &ec2.DeleteVolumeOutput{}, nil
}
