package infra

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsautoscaling"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"

	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/fleet"
)

func (f *Fleet) addGroup(template *templateRef, subnets *[]*string) {
	s := f.settings
	grace := Duration(5 * time.Minute)
	if s.Mac() {
		grace = Duration(40 * time.Minute)
	}
	props := &awsautoscaling.CfnAutoScalingGroupProps{
		AutoScalingGroupName: &f.name, MinSize: new(strconv.Itoa(s.Min)), MaxSize: new(strconv.Itoa(s.MaxSize())),
		VpcZoneIdentifier: untyped(subnets), TargetGroupArns: untyped(texts(s.TargetGroups)),
		HealthCheckGracePeriod:           seconds(cmp.Or(s.HealthCheckGrace, &grace)),
		NewInstancesProtectedFromScaleIn: ifTrue(s.ProtectFromScaleIn),
		// As part of the group, the hooks exist before its first instance, and go with it.
		LifecycleHookSpecificationList: list(f.hooks()),
		Tags:                           f.groupTags(),
		DesiredCapacity:                printed(s.Desired),
	}
	if s.MaxLifetime != 0 && !s.RetiredByRefresh() {
		props.MaxInstanceLifetime = seconds(&s.MaxLifetime)
	}
	if policy := f.purchasing.policy(template); policy != nil {
		props.MixedInstancesPolicy = policy
	} else {
		props.LaunchTemplate = template
	}
	f.Group = awsautoscaling.NewCfnAutoScalingGroup(f.Construct, new("Group"), props)
	f.group = f.Group
	// There is no rolling or replacing update: CloudFormation knows nothing of
	// scrubs. It points the group at the new version, and the Warden does the rest.
	f.Group.CfnOptions().SetUpdatePolicy(&awscdk.CfnUpdatePolicy{
		AutoScalingScheduledAction: &awscdk.CfnAutoScalingScheduledAction{IgnoreUnmodifiedGroupSizeProperties: new(true)},
	})
	if f.Role != nil {
		f.Group.Node().AddDependency(f.Role)
	}
	suppress(f.Group, "AwsSolutions-AS3", "The Warden follows the group's events on EventBridge, and reports failures to its topic.")
	if !slices.ContainsFunc(s.BlockDevices, func(d BlockDevice) bool { return d.Encrypted != nil && !*d.Encrypted }) {
		suppress(f.Construct, "AwsSolutions-EC26", "A volume that does not say is encrypted as its image and the account's default are. The fleet cannot name an image's devices at synthesis.")
	}
}

// untyped is for the lists in which the CDK also takes constructs.
func untyped(values *[]*string) *[]any {
	if values == nil {
		return nil
	}
	var all []any
	for _, value := range *values {
		all = append(all, value)
	}
	return &all
}

func (f *Fleet) hooks() (hooks []*awsautoscaling.CfnAutoScalingGroup_LifecycleHookSpecificationProperty) {
	transitions := map[string]string{"launch": "autoscaling:EC2_INSTANCE_LAUNCHING", "terminate": "autoscaling:EC2_INSTANCE_TERMINATING"}
	add := func(name string, h Hook) {
		hooks = append(hooks, &awsautoscaling.CfnAutoScalingGroup_LifecycleHookSpecificationProperty{
			LifecycleHookName: &name, LifecycleTransition: new(transitions[h.On]), DefaultResult: text(strings.ToUpper(h.Default)),
			HeartbeatTimeout:      seconds(new(cmp.Or(h.Heartbeat, Duration(time.Hour)))),
			NotificationTargetArn: text(h.TargetARN), RoleArn: text(h.RoleARN), NotificationMetadata: text(h.Metadata),
		})
	}
	handler := *awscdk.Fn_ImportValue(new(wiring.HookHandlerExport))
	add(fleet.LaunchHook, Hook{On: "launch", Default: "continue", Metadata: handler})
	add(fleet.TerminateHook, Hook{On: "terminate", Default: "continue", Metadata: handler})
	for _, name := range sorted(f.settings.Hooks) {
		add(name, f.settings.Hooks[name])
	}
	return hooks
}

// orders are the tags by which the Warden learns what to do with the group.
func (f *Fleet) orders() Tags {
	s, d := f.settings, f.settings.AllDocuments()
	orders := Tags{
		fleet.TagManaged: new("true"),
		fleet.TagDrain:   text(d.Drain), fleet.TagUndrain: text(d.Undrain), fleet.TagReady: text(d.Ready),
		fleet.TagDNS: text(s.DNS), fleet.TagPool: text(s.Hosts.Pool),
	}
	if s.RefreshesItself() {
		orders[fleet.TagRefresh] = new("auto")
	}
	if s.RetiredByRefresh() {
		orders[fleet.TagMaxLifetime] = new(s.MaxLifetime.String())
	}
	if s.ElasticIPs > 0 {
		orders[fleet.TagAddresses] = &f.name
	}
	maps.Copy(orders, preferences(s.Refresh))
	return orders
}

// groupTags gives the instances the owner's tags, and the one that lets the Warden change them.
func (f *Fleet) groupTags() *[]*awsautoscaling.CfnAutoScalingGroup_TagPropertyProperty {
	s := f.settings
	var tags []*awsautoscaling.CfnAutoScalingGroup_TagPropertyProperty
	for _, tag := range *cfnTags(Tags{"Name": &f.name}, s.Tags, f.orders()) {
		// A group's tag would win over the template's for the same key.
		_, overridden := s.ResourceTags["instance"][*tag.Key]
		propagate := *tag.Key == fleet.TagManaged || !strings.HasPrefix(*tag.Key, "macwarden:") && !overridden
		tags = append(tags, &awsautoscaling.CfnAutoScalingGroup_TagPropertyProperty{Key: tag.Key, Value: tag.Value, PropagateAtLaunch: propagate})
	}
	return &tags
}

func preferences(r Refresh) Tags {
	tags := Tags{}
	for field, value := range map[string]*string{
		"strategy": text(r.Strategy), "protected": text(r.Protected), "standby": text(r.Standby),
		"minHealthy": printed(r.MinHealthy), "maxHealthy": printed(r.MaxHealthy), "canary": printed(r.Canary), "tolerate": printed(r.Tolerate),
		"checkpointDelay": printed(r.CheckpointDelay), "bakeTime": printed(r.BakeTime), "warmup": printed(r.Warmup),
		"checkpoints": text(strings.Trim(fmt.Sprint(r.Checkpoints), "[]")), "alarms": text(strings.Join(r.Alarms, " ")),
	} {
		tags[fleet.TagPreference+field] = value
	}
	for field, on := range map[string]bool{"noRollback": r.NoRollback, "hold": r.Hold} {
		if on {
			tags[fleet.TagPreference+field] = new("true")
		}
	}
	return tags
}

func printed[Value int | Duration](value *Value) *string {
	if value == nil {
		return nil
	}
	return new(fmt.Sprint(*value))
}

func (f *Fleet) addElasticIPs() {
	var addresses []*string
	for i := range f.settings.ElasticIPs {
		address := awsec2.NewCfnEIP(f.Construct, new(fmt.Sprint("Address", i+1)), &awsec2.CfnEIPProps{
			Domain: new("vpc"), Tags: cfnTags(f.settings.Tags, Tags{fleet.TagAddresses: &f.name, fleet.TagManaged: new("true")}),
		})
		// It is there for the first instance, and is released only after the last.
		f.group.Node().AddDependency(address)
		f.ElasticIPs, addresses = append(f.ElasticIPs, address), append(addresses, address.Ref())
	}
	if addresses != nil {
		f.output("Addresses", "The fleet's Elastic IPs", awscdk.Fn_Join(new(","), &addresses))
	}
}
