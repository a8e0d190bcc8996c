package account

import "github.com/macwarden/macwarden/internal/sim/wire"

// registerCreation lists the calls that make and delete what a scenario would otherwise declare.
func (a *Account) registerCreation(server *wire.Server) {
	compute := &wire.Service{Name: "ec2", Protocol: wire.EC2Query}
	wire.Handle(compute, a.createLaunchTemplate, "LaunchTemplateName VersionDescription ClientToken TagSpecifications "+templateParameters())
	wire.Handle(compute, a.deleteLaunchTemplate, "LaunchTemplateId LaunchTemplateName")

	scaling := &wire.Service{Name: "autoscaling", Protocol: wire.Query}
	wire.Handle(scaling, a.createAutoScalingGroup, `AutoScalingGroupName MinSize MaxSize DesiredCapacity LaunchTemplate MixedInstancesPolicy
		VPCZoneIdentifier HealthCheckGracePeriod NewInstancesProtectedFromScaleIn Tags LifecycleHookSpecificationList.LifecycleHookName
		LifecycleHookSpecificationList.LifecycleTransition LifecycleHookSpecificationList.HeartbeatTimeout LifecycleHookSpecificationList.DefaultResult`)
	wire.Handle(scaling, a.deleteAutoScalingGroup, "AutoScalingGroupName ForceDelete")
	wire.Handle(scaling, a.attachInstances, "AutoScalingGroupName InstanceIds")
	wire.Handle(scaling, a.detachInstances, "AutoScalingGroupName InstanceIds ShouldDecrementDesiredCapacity")

	events := &wire.Service{Name: "events", Protocol: wire.JSON}
	wire.Handle(events, a.putRule, "Name EventPattern Description Tags")
	wire.Handle(events, a.listRules, "NamePrefix")
	wire.Handle(events, a.putTargets, "Rule Targets.Id Targets.Arn")
	wire.Handle(events, a.removeTargets, "Rule Ids")
	wire.Handle(events, a.deleteRule, "Name")

	queues := &wire.Service{Name: "sqs", Protocol: wire.JSON}
	wire.Handle(queues, a.createQueue, "QueueName Attributes Tags")
	wire.Handle(queues, a.getQueueURL, "QueueName")
	wire.Handle(queues, a.receiveMessage, "QueueUrl MaxNumberOfMessages WaitTimeSeconds")
	wire.Handle(queues, a.deleteMessageBatch, "QueueUrl Entries")
	wire.Handle(queues, a.deleteQueue, "QueueUrl")

	for _, service := range []*wire.Service{compute, scaling, events, queues} {
		server.Register(service)
	}
}
