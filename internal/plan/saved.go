package plan

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/aws/aws-sdk-go-v2/aws"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/sim/snapshot"
)

// OfSaved plans a draft on saved output of the AWS CLI. It needs neither credentials nor the state folder.
func OfSaved(ctx context.Context, env client.Environment, taken *snapshot.Snapshot, draft operation.Operation, options client.Options, rehearsing Options) (p *Plan, err error) {
	if op, isRelaunch := draft.(*relaunch.Operation); isRelaunch && taken.Group != nil {
		if draft, err = asg.ForMember(op, aws.ToString(taken.Group.AutoScalingGroupName)); err != nil {
			return nil, err
		}
	}
	r := newRequest(draft, taken, env, rehearsing)
	if r.Config, err = env.Config(env.ConfigFile); err != nil {
		return nil, err
	}
	// Only a stack answers our hooks, so a group that has them has one.
	r.Deployed = env.Engine == client.AWS || env.Engine == client.Auto && slices.ContainsFunc(taken.Hooks, func(hook astypes.LifecycleHook) bool {
		return aws.ToString(hook.LifecycleHookName) == fleet.LaunchHook || aws.ToString(hook.LifecycleHookName) == fleet.TerminateHook
	})
	timing := &r.Draft.Head().Timing
	if *timing = fleet.LocalTiming; r.Deployed {
		*timing = fleet.StackTiming
	}
	options.Timing(timing)
	_, wanted := typesOf(draft, taken)
	r.HostPrice = func() float64 { return r.Config.Prices.Hosts[wanted] }
	if p, err = makePlan(ctx, r); err != nil && ctx.Err() == nil {
		return nil, fleet.Errorf(fleet.Failed, "The saved account cannot be simulated: %s", env.Word(client.Explain(err).Advice()))
	}
	return p, err
}

// SavedStatus is the client's Status for saved output.
func SavedStatus(ctx context.Context, env client.Environment, taken *snapshot.Snapshot, of client.Subject) (status *client.Status, err error) {
	s := newSetting(taken, env.Clock.Now())
	if s.Config, err = env.Config(env.ConfigFile); err != nil {
		return nil, err
	}
	_, err = s.enter(ctx, client.Local, nil, func(ctx context.Context, c *client.Client) (err error) {
		status, err = c.Status(ctx, of)
		return err
	})
	if err == nil {
		dropMadeUp(status, taken)
	}
	return status, err
}

// dropMadeUp takes out of a status what the simulator has supplied where the files say nothing.
func dropMadeUp(status *client.Status, taken *snapshot.Snapshot) {
	groups := map[fleet.InstanceID]string{}
	for _, instance := range slices.Concat(taken.Instances, taken.Bystanders) {
		groups[fleet.InstanceID(aws.ToString(instance.InstanceId))] = snapshot.Tag(instance.Tags, fleet.TagGroup)
	}
	status.Instances = slices.DeleteFunc(status.Instances, func(row client.InstanceRow) bool { _, saved := groups[row.ID]; return !saved })
	status.Images = slices.DeleteFunc(status.Images, func(row client.ImageRow) bool {
		return !slices.ContainsFunc(taken.Images, func(image types.Image) bool { return aws.ToString(image.ImageId) == string(row.ID) })
	})
	for i := range status.Instances {
		row := &status.Instances[i]
		if row.Group = groups[row.ID]; len(taken.Statuses) == 0 && row.Health != "" {
			row.Health, row.Activity = "", client.Activity(row.State)
		}
		if !slices.ContainsFunc(status.Images, func(image client.ImageRow) bool { return image.ID == row.Image }) {
			row.MacOS = ""
		}
	}
	for i := range status.Hosts {
		// The files do not say which macOS is the newest.
		status.Hosts[i].CannotBoot = ""
	}
}
