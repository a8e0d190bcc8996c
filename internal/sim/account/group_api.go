package account

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim/scenario"
	"github.com/macwarden/macwarden/internal/sim/wire"
)

func (a *Account) groupNamed(name *string) (*group, error) {
	g, ok := a.groupByName[aws.ToString(name)]
	if !ok {
		return nil, validationError("AutoScalingGroup name not found - AutoScalingGroup '%s' not found", aws.ToString(name))
	}
	return g, nil
}

func (a *Account) permittedGroup(call *wire.Call, name *string) (*group, error) {
	g, err := a.groupNamed(name)
	if err != nil {
		return nil, err
	}
	if call.Reads() {
		return g, call.Authorize() // Auto Scaling's describe calls have no resources in IAM.
	}
	return g, call.Authorize(on(g.resource))
}

// permittedSource is readSource, for a caller who must be allowed to launch from it.
func (a *Account) permittedSource(call *wire.Call, g *group, given astypes.DesiredConfiguration) (source, error) {
	next, err := a.readSource(g, given)
	if err != nil || given.LaunchTemplate == nil && given.MixedInstancesPolicy == nil {
		return next, err
	}
	l, err := a.sourceLaunch(g, next)
	if err != nil {
		return next, err
	}
	return next, call.Authorize(a.launchAccesses(l, next.template)...)
}

func (a *Account) updateAutoScalingGroup(call *wire.Call, in *autoscaling.UpdateAutoScalingGroupInput) (*autoscaling.UpdateAutoScalingGroupOutput, error) {
	g, err := a.permittedGroup(call, in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	next, err := a.permittedSource(call, g, astypes.DesiredConfiguration{LaunchTemplate: in.LaunchTemplate, MixedInstancesPolicy: in.MixedInstancesPolicy})
	if err = cmp.Or(err, checkTerminationPolicies(in.TerminationPolicies)); err != nil {
		return nil, err
	}
	if r := g.activeRefresh(); r != nil && r.desired != nil && (in.LaunchTemplate != nil || in.MixedInstancesPolicy != nil) {
		return nil, validationError("An active instance refresh with a desired configuration exists. All configuration options derived from the desired configuration are not available for update while the instance refresh is active.")
	}
	defer a.noteSizing(g, call, g.size)
	if err := a.resize(g, in.MinSize, in.DesiredCapacity, in.MaxSize, actorOf(call)); err != nil {
		return nil, err
	}
	if in.DesiredCapacity != nil && actorOf(call) == product {
		g.owner.noteOverwrite(a.time.Now())
	}
	g.owner.trial.noteUpdate(in.LaunchTemplate != nil || in.MixedInstancesPolicy != nil, actorOf(call), a.time.Now())
	g.willChange()
	g.source, g.protectsNew = next, valueOr(in.NewInstancesProtectedFromScaleIn, g.protectsNew)
	if in.NewInstancesProtectedFromScaleIn != nil && actorOf(call) == outsider {
		g.owner.protectsNew = g.protectsNew
	}
	if len(in.TerminationPolicies) > 0 {
		g.terminationPolicies, g.terminationPolicy = in.TerminationPolicies, ""
	}
	if in.HealthCheckGracePeriod != nil {
		g.gracePeriod = seconds(*in.HealthCheckGracePeriod)
	}
	return &autoscaling.UpdateAutoScalingGroupOutput{}, nil
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }

func (a *Account) setDesiredCapacity(call *wire.Call, in *autoscaling.SetDesiredCapacityInput) (*autoscaling.SetDesiredCapacityOutput, error) {
	g, err := a.permittedGroup(call, in.AutoScalingGroupName)
	if err != nil {
		return nil, err
	}
	return &autoscaling.SetDesiredCapacityOutput{}, a.resize(g, nil, in.DesiredCapacity, nil, actorOf(call))
}

// processesNamed takes no name at all to mean every process, as AWS does.
func processesNamed(names []string) ([]string, error) {
	for _, name := range names {
		if !slices.Contains(scenario.Processes(), name) {
			return nil, validationError("'%s' is not a valid scaling process.", name)
		}
	}
	if len(names) == 0 {
		return scenario.Processes(), nil
	}
	return names, nil
}

func (a *Account) suspendProcesses(call *wire.Call, in *autoscaling.SuspendProcessesInput) (*autoscaling.SuspendProcessesOutput, error) {
	g, err := a.permittedGroup(call, in.AutoScalingGroupName)
	processes, unknown := processesNamed(in.ScalingProcesses)
	if err = cmp.Or(err, unknown); err != nil {
		return nil, err
	}
	a.suspend(g, processes, actorOf(call))
	return &autoscaling.SuspendProcessesOutput{}, nil
}

func (a *Account) resumeProcesses(call *wire.Call, in *autoscaling.ResumeProcessesInput) (*autoscaling.ResumeProcessesOutput, error) {
	g, err := a.permittedGroup(call, in.AutoScalingGroupName)
	processes, unknown := processesNamed(in.ScalingProcesses)
	if err = cmp.Or(err, unknown); err != nil {
		return nil, err
	}
	g.willChange()
	for _, process := range processes {
		// Anyone may lift a suspension that AWS imposed.
		if actorOf(call) == outsider || strings.HasPrefix(g.suspended[process], "Administrative") {
			g.owner.suspended = slices.DeleteFunc(g.owner.suspended, func(name string) bool { return name == process })
		}
		delete(g.suspended, process)
	}
	a.prompt(g)
	return &autoscaling.ResumeProcessesOutput{}, nil
}

// retagGroups checks all of a request's tags before it applies any.
func (a *Account) retagGroups(call *wire.Call, list []astypes.Tag, apply func(*group, astypes.Tag)) error {
	var accesses []wire.Access
	for _, tag := range list {
		g, err := a.groupNamed(tag.ResourceId)
		if err != nil {
			return err
		}
		access := on(g.resource)
		if access.RequestTags, err = settable([]types.Tag{{Key: tag.Key, Value: tag.Value}}); err != nil {
			return validationError("%v", err)
		}
		if aws.ToString(tag.ResourceType) != "auto-scaling-group" || tag.PropagateAtLaunch == nil && call.Action == "CreateOrUpdateTags" {
			return validationError("A tag needs the resource type auto-scaling-group and, to be set, PropagateAtLaunch.")
		}
		accesses = append(accesses, access)
	}
	if err := call.Authorize(accesses...); err != nil {
		return err
	}
	for _, tag := range list {
		g := a.groupByName[*tag.ResourceId]
		g.willChange()
		apply(g, tag)
		g.noteHolder()
	}
	return nil
}

func (a *Account) createOrUpdateTags(call *wire.Call, in *autoscaling.CreateOrUpdateTagsInput) (*autoscaling.CreateOrUpdateTagsOutput, error) {
	return &autoscaling.CreateOrUpdateTagsOutput{}, a.retagGroups(call, in.Tags, func(g *group, tag astypes.Tag) {
		g.tags[*tag.Key], g.unpropagated[*tag.Key] = aws.ToString(tag.Value), !*tag.PropagateAtLaunch
		a.CheckForUserData("the tag "+*tag.Key+" of "+g.id, []byte(g.tags[*tag.Key]))
	})
}

func (a *Account) deleteGroupTags(call *wire.Call, in *autoscaling.DeleteTagsInput) (*autoscaling.DeleteTagsOutput, error) {
	return &autoscaling.DeleteTagsOutput{}, a.retagGroups(call, in.Tags, func(g *group, tag astypes.Tag) {
		if value := g.tags[*tag.Key]; valueOr(tag.Value, value) == value {
			delete(g.tags, *tag.Key)
		}
	})
}
