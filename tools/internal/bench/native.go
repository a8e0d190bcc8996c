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
	if err := w.addVersion(ctx, process); err != nil {
		return 0, err
	}
	return keepRefreshing(ctx, process, w.rolling(autoAllocate || w.Change == NewType))
}

// addVersion gives the group's launch template a second version, with the change.
func (w Workload) addVersion(ctx context.Context, process sim.Process) error {
	image, instanceType := w.target()
	_, err := ec2.NewFromConfig(process.AWS).CreateLaunchTemplateVersion(ctx, &ec2.CreateLaunchTemplateVersionInput{
		LaunchTemplateName: new(templateName), SourceVersion: new("1"),
		LaunchTemplateData: &types.RequestLaunchTemplateData{ImageId: &image, InstanceType: types.InstanceType(instanceType)},
	})
	return err
}

// rolling launches all new instances at once if there is a host for each.
func (w Workload) rolling(allAtOnce bool) *autoscaling.StartInstanceRefreshInput {
	// The group counts an instance once it has warmed up, so a warm-up of one boot is the least that keeps the floor.
	preferences := &astypes.RefreshPreferences{
		SkipMatching: new(true), InstanceWarmup: new(int32(time.Duration(w.timings().Boot).Seconds())),
		MinHealthyPercentage: new(int32(minHealthy)), MaxHealthyPercentage: new(int32(100 + min(10, 100*w.Spares/w.Macs))),
	}
	if allAtOnce {
		preferences.MinHealthyPercentage, preferences.MaxHealthyPercentage = new(int32(100)), new(int32(200))
	}
	return &autoscaling.StartInstanceRefreshInput{AutoScalingGroupName: new(groupName), Preferences: preferences}
}

// launchAllOnce is one rolling refresh in a resource group that allocates hosts.
func (w Workload) launchAllOnce(ctx context.Context, process sim.Process, incident Incident) error {
	if err := w.addVersion(ctx, process); err != nil {
		return err
	}
	input := w.rolling(true)
	input.DesiredConfiguration = &astypes.DesiredConfiguration{LaunchTemplate: &astypes.LaunchTemplateSpecification{LaunchTemplateName: new(templateName), Version: new("2")}}
	return refreshOnce(ctx, process, input, incident)
}

// nativeSwap is Auto Scaling's own refresh with the strategy that replaces root volumes.
func nativeSwap() *autoscaling.StartInstanceRefreshInput {
	return &autoscaling.StartInstanceRefreshInput{
		AutoScalingGroupName: new(groupName), Strategy: astypes.RefreshStrategyReplaceRootVolume,
		Preferences: &astypes.RefreshPreferences{SkipMatching: new(true), MinHealthyPercentage: new(int32(minHealthy)), InstanceWarmup: new(int32(0))},
		DesiredConfiguration: &astypes.DesiredConfiguration{MixedInstancesPolicy: &astypes.MixedInstancesPolicy{LaunchTemplate: &astypes.LaunchTemplate{
			LaunchTemplateSpecification: &astypes.LaunchTemplateSpecification{LaunchTemplateName: new(templateName), Version: new("1")},
			Overrides:                   []astypes.LaunchTemplateOverrides{{InstanceType: new(oldType), ImageId: new(newImage)}},
		}}},
	}
}

// refreshOnce starts a refresh that rolls itself back if it fails.
func refreshOnce(ctx context.Context, process sim.Process, input *autoscaling.StartInstanceRefreshInput, incident Incident) error {
	if input.Preferences.AutoRollback = new(true); incident == BadImage {
		// Only a warm-up beyond the group's grace period of 20 minutes finds a Mac out that never comes up. It would slow the other runs.
		input.Preferences.InstanceWarmup = new(int32(25 * 60))
	}
	_, err := autoscaling.NewFromConfig(process.AWS).StartInstanceRefresh(ctx, input)
	return err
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
