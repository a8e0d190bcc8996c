package cloud

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/macwarden/macwarden/internal/cloud/retry"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
)

// Perform makes a change. AWS's refusal is an outcome; an error means that
// nothing is known, and that the action must be made again as it was.
func (a *Account) Perform(ctx context.Context, call action.Action) (action.Outcome, error) {
	id, err := a.perform(ctx, call, nil)
	if refusal, ok := AsRefusal(err); ok {
		return action.Outcome{Refusal: refusal}, nil
	}
	if errors.Is(err, retry.ErrInDoubt) {
		return action.Outcome{InDoubt: true}, nil
	}
	return action.Outcome{ID: id}, err
}

// DryRun asks EC2 about a change, and returns the refusal if the caller may not
// make it, or if it boots something and is invalid (I11). It takes only actions whose call has DryRun.
func (a *Account) DryRun(ctx context.Context, call action.Action) (*fleet.Refusal, error) {
	if !hasDryRun(call) {
		return nil, fmt.Errorf("a %T cannot be rehearsed", call)
	}
	_, err := a.perform(ctx, call, aws.Bool(true))
	refusal, refused := AsRefusal(err)
	switch {
	case !refused:
		return nil, err
	case refusal.Kind == fleet.Forbidden, action.Invalidates(refusal, call):
		return refusal, nil
	}
	// Any other refusal is about the present state, which the job is yet to change.
	return nil, nil
}

func hasDryRun(call action.Action) bool {
	switch call.(type) {
	case action.SetTags, action.SetVolumeFlags, action.SetInterfaceFlag, action.TerminateInstance, action.StopInstance, action.StartInstance,
		action.SetType, action.RunInstance, action.ReplaceRoot, action.AttachVolume, action.MoveAddress, action.TryTemplate:
		return true
	}
	return false
}

// done drops a reply that tells us nothing.
func done[Reply any](_ Reply, err error) (string, error) { return "", err }

func (a *Account) perform(ctx context.Context, call action.Action, dry *bool) (id string, err error) {
	switch x := call.(type) {
	case action.SetTags:
		return done(a.ec2.CreateTags(ctx, &ec2.CreateTagsInput{DryRun: dry, Resources: []string{x.Resource}, Tags: ec2Tags(x.Tags)}))
	case action.RemoveTags:
		tags := ec2Tags(x.Tags)
		for i, tag := range tags {
			tags[i].Value = text(*tag.Value)
		}
		return done(a.ec2.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{x.Resource}, Tags: tags}))
	case action.SetVolumeFlags:
		input := &ec2.ModifyInstanceAttributeInput{DryRun: dry, InstanceId: text(x.Instance)}
		for _, v := range x.Volumes {
			input.BlockDeviceMappings = append(input.BlockDeviceMappings, types.InstanceBlockDeviceMappingSpecification{
				DeviceName: text(v.Device),
				Ebs:        &types.EbsInstanceBlockDeviceSpecification{VolumeId: text(v.Volume), DeleteOnTermination: aws.Bool(v.DeleteOnTermination)},
			})
		}
		return done(a.ec2.ModifyInstanceAttribute(ctx, input))
	case action.SetInterfaceFlag:
		change := &types.NetworkInterfaceAttachmentChanges{AttachmentId: text(x.Interface.Attachment), DeleteOnTermination: aws.Bool(x.Interface.DeleteOnTermination)}
		return done(a.ec2.ModifyNetworkInterfaceAttribute(ctx, &ec2.ModifyNetworkInterfaceAttributeInput{DryRun: dry, NetworkInterfaceId: text(x.Interface.ID), Attachment: change}))
	case action.SetSecurityGroups:
		return done(a.ec2.ModifyNetworkInterfaceAttribute(ctx, &ec2.ModifyNetworkInterfaceAttributeInput{NetworkInterfaceId: text(x.Interface.ID), Groups: x.Interface.SecurityGroups}))
	case action.SkipSourceDestCheck:
		off := &types.AttributeBooleanValue{Value: aws.Bool(false)}
		return done(a.ec2.ModifyNetworkInterfaceAttribute(ctx, &ec2.ModifyNetworkInterfaceAttributeInput{NetworkInterfaceId: text(x.Interface), SourceDestCheck: off}))
	case action.TerminateInstance:
		return done(a.ec2.TerminateInstances(ctx, &ec2.TerminateInstancesInput{DryRun: dry, InstanceIds: one(x.Instance)}))
	case action.StopInstance:
		return done(a.ec2.StopInstances(ctx, &ec2.StopInstancesInput{DryRun: dry, InstanceIds: one(x.Instance), Force: optional(x.Force)}))
	case action.StartInstance:
		return done(a.ec2.StartInstances(ctx, &ec2.StartInstancesInput{DryRun: dry, InstanceIds: one(x.Instance)}))
	case action.RebootInstance:
		return done(a.ec2.RebootInstances(ctx, &ec2.RebootInstancesInput{InstanceIds: one(x.Instance)}))
	case action.SetType:
		kind := &types.AttributeValue{Value: text(x.Type)}
		return done(a.ec2.ModifyInstanceAttribute(ctx, &ec2.ModifyInstanceAttributeInput{DryRun: dry, InstanceId: text(x.Instance), InstanceType: kind}))
	case action.SetUserData:
		data := &types.SecureBlobAttributeValue{Value: append([]byte{}, x.UserData...)}
		return done(a.ec2.ModifyInstanceAttribute(ctx, &ec2.ModifyInstanceAttributeInput{InstanceId: text(x.Instance), UserData: data}))
	case action.SetPlacement:
		return done(a.ec2.ModifyInstancePlacement(ctx, &ec2.ModifyInstancePlacementInput{InstanceId: text(x.Instance), HostId: text(x.Host), Affinity: types.Affinity(x.Affinity)}))
	case action.RunInstance:
		return a.runInstance(ctx, x, dry)
	case action.ReplaceRoot:
		return a.replaceRoot(ctx, x, dry)
	case action.AttachVolume:
		return done(a.ec2.AttachVolume(ctx, &ec2.AttachVolumeInput{DryRun: dry, InstanceId: text(x.Instance), VolumeId: text(x.Attachment.Volume), Device: text(x.Attachment.Device)}))
	case action.TuneVolume:
		return done(a.ec2.ModifyVolume(ctx, &ec2.ModifyVolumeInput{VolumeId: text(x.Volume), Iops: optional(x.IOPS), Throughput: optional(x.Throughput)}))
	case action.DeleteVolume:
		return done(a.ec2.DeleteVolume(ctx, &ec2.DeleteVolumeInput{VolumeId: text(x.Volume)}))
	case action.MoveAddress:
		return done(a.ec2.AssociateAddress(ctx, &ec2.AssociateAddressInput{
			DryRun: dry, AllocationId: text(x.Allocation), NetworkInterfaceId: text(x.Interface), AllowReassociation: aws.Bool(x.Take),
		}))
	case action.JoinResourceGroup:
		return "", a.joinResourceGroup(ctx, x)
	case action.RunDocument:
		return a.runDocument(ctx, x)
	case action.CancelDocument:
		return done(a.ssm.CancelCommand(ctx, &ssm.CancelCommandInput{CommandId: text(x.Command)}))
	}
	return a.performOnGroup(ctx, call)
}

// Do is Perform for a caller to whom a refusal is an error like any other.
func (a *Account) Do(ctx context.Context, call action.Action) error {
	outcome, err := a.Perform(ctx, call)
	if outcome.Refusal != nil {
		return outcome.Refusal
	}
	return err
}
