package bench

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/resourcegroups"

	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/account"
)

// refreshNatively runs Auto Scaling's own rolling refresh.
func (w Workload) refreshNatively(ctx context.Context, process sim.Process, autoAllocate bool) (restarts int, err error) {
	if w.Change == NewType && !autoAllocate {
		if err := w.addHosts(ctx, process); err != nil {
			return 0, err
		}
	}
	image, instanceType := w.target()
	_, err = ec2.NewFromConfig(process.AWS).CreateLaunchTemplateVersion(ctx, &ec2.CreateLaunchTemplateVersionInput{
		LaunchTemplateName: new(groupName + "-template"), SourceVersion: new("1"),
		LaunchTemplateData: &types.RequestLaunchTemplateData{ImageId: &image, InstanceType: types.InstanceType(instanceType)},
	})
	if err != nil {
		return 0, err
	}
	// The group counts an instance once it has warmed up, so a warm-up of one boot is the least that keeps the floor.
	preferences := &astypes.RefreshPreferences{
		SkipMatching: new(true), InstanceWarmup: new(int32(time.Duration(w.timings().Boot).Seconds())),
		MinHealthyPercentage: new(int32(minHealthy)), MaxHealthyPercentage: new(int32(100 + min(10, 100*w.Spares/w.Macs))),
	}
	if autoAllocate || w.Change == NewType {
		// There is a host for every new instance, so all are launched at once.
		preferences.MinHealthyPercentage, preferences.MaxHealthyPercentage = new(int32(100)), new(int32(200))
	}
	return keepRefreshing(ctx, process, &autoscaling.StartInstanceRefreshInput{AutoScalingGroupName: new(groupName), Preferences: preferences})
}

// swapNatively runs Auto Scaling's own refresh with the strategy that replaces root volumes.
func (w Workload) swapNatively(ctx context.Context, process sim.Process) (restarts int, err error) {
	return keepRefreshing(ctx, process, &autoscaling.StartInstanceRefreshInput{
		AutoScalingGroupName: new(groupName), Strategy: astypes.RefreshStrategyReplaceRootVolume,
		Preferences: &astypes.RefreshPreferences{SkipMatching: new(true), MinHealthyPercentage: new(int32(minHealthy)), InstanceWarmup: new(int32(0))},
		DesiredConfiguration: &astypes.DesiredConfiguration{MixedInstancesPolicy: &astypes.MixedInstancesPolicy{LaunchTemplate: &astypes.LaunchTemplate{
			LaunchTemplateSpecification: &astypes.LaunchTemplateSpecification{LaunchTemplateName: new(groupName + "-template"), Version: new("1")},
			Overrides:                   []astypes.LaunchTemplateOverrides{{InstanceType: new(oldType), ImageId: new(newImage)}},
		}}},
	})
}

// keepRefreshing looks each minute, and starts the refresh again if it has failed. It does after an hour without progress (G4).
func keepRefreshing(ctx context.Context, process sim.Process, input *autoscaling.StartInstanceRefreshInput) (restarts int, err error) {
	scaling, status := autoscaling.NewFromConfig(process.AWS), astypes.InstanceRefreshStatusFailed
	for restarts, began := -1, process.Clock.Now(); ; {
		if status == astypes.InstanceRefreshStatusSuccessful || process.Clock.Now().Sub(began) > giveUp {
			return restarts, nil
		}
		if status == astypes.InstanceRefreshStatusFailed {
			restarts++
			if _, err := scaling.StartInstanceRefresh(ctx, input); err != nil {
				return 0, err
			}
		}
		if err := process.Clock.Sleep(ctx, time.Minute); err != nil {
			return 0, err
		}
		out, err := scaling.DescribeInstanceRefreshes(ctx, &autoscaling.DescribeInstanceRefreshesInput{AutoScalingGroupName: new(groupName), MaxRecords: new(int32(1))})
		if err != nil {
			return 0, err
		}
		status = out.InstanceRefreshes[0].Status
	}
}

// addHosts gives the group's resource group a host of the new type for each Mac.
func (w Workload) addHosts(ctx context.Context, process sim.Process) error {
	hosts, err := w.allocate(ctx, process)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(hosts, 10) {
		input := &resourcegroups.GroupResourcesInput{Group: new(groupName + "-hosts")}
		for _, host := range batch {
			input.ResourceArns = append(input.ResourceArns, fmt.Sprintf("arn:aws:ec2:%s:%s:dedicated-host/%s", process.AWS.Region, account.ID, host))
		}
		out, err := resourcegroups.NewFromConfig(process.AWS).GroupResources(ctx, input)
		if err != nil {
			return err
		}
		if len(out.Failed) > 0 {
			return fmt.Errorf("%s could not join the resource group", *out.Failed[0].ResourceArn)
		}
	}
	return nil
}
