package bench

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim"
)

// swapGroupInTurn is swapInTurn for a group, written with some care. It keeps the group from replacing the
// members that it reboots, leaves protected ones for later, follows the group's size, and can be run again.
func (w Workload) swapGroupInTurn(ctx context.Context, process sim.Process) error {
	client, scaling := ec2.NewFromConfig(process.AWS), autoscaling.NewFromConfig(process.AWS)
	name, processes := new(groupName), []string{"HealthCheck", "ReplaceUnhealthy"}
	if _, err := scaling.SuspendProcesses(ctx, &autoscaling.SuspendProcessesInput{AutoScalingGroupName: name, ScalingProcesses: processes}); err != nil {
		return err
	}
	swapping := swaps{}
	for began := process.Clock.Now(); process.Clock.Now().Sub(began) < incidentLasts; {
		passing, err := swapping.follow(ctx, client)
		if err != nil {
			return err
		}
		old, err := client.DescribeInstances(ctx, &ec2.DescribeInstancesInput{Filters: []types.Filter{{Name: new("image-id"), Values: []string{oldImage}}}})
		if err != nil {
			return err
		}
		groups, err := scaling.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{groupName}})
		if err != nil {
			return err
		}
		group := groups.AutoScalingGroups[0]
		members := slices.DeleteFunc(slices.Clone(group.Instances), func(m astypes.Instance) bool { return m.LifecycleState != astypes.LifecycleStateInService })
		maps.DeleteFunc(swapping, func(id string, _ bool) bool {
			return !slices.ContainsFunc(members, func(m astypes.Instance) bool { return *m.InstanceId == id })
		})
		serving := slices.DeleteFunc(members, func(m astypes.Instance) bool {
			_, begun := swapping[*m.InstanceId]
			return begun || !passing[*m.InstanceId]
		})
		room, left := len(serving)-Workload{Macs: int(*group.DesiredCapacity)}.floor(), len(swapping)
		for _, member := range serving {
			if !slices.ContainsFunc(old.Reservations, func(r types.Reservation) bool { return *r.Instances[0].InstanceId == *member.InstanceId }) {
				continue
			}
			if left++; room > 0 && !*member.ProtectedFromScaleIn {
				room--
				if err := swapping.begin(ctx, client, *member.InstanceId); err != nil {
					return err
				}
			}
		}
		if left == 0 {
			break
		}
		if err := process.Clock.Sleep(ctx, time.Minute); err != nil {
			return err
		}
	}
	if len(swapping) > 0 {
		return nil // It is stuck, and waits for a person.
	}
	// Auto Scaling has looked at no member's health meanwhile, so none has to be marked healthy.
	_, err := scaling.ResumeProcesses(ctx, &autoscaling.ResumeProcessesInput{AutoScalingGroupName: name, ScalingProcesses: processes})
	return errors.Join(err, w.addVersion(ctx, process))
}
