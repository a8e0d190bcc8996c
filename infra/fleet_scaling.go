package infra

import (
	"cmp"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsautoscaling"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
)

// addScaling gives each kind of policy its own fields only: Auto Scaling refuses the others'.
func (f *Fleet) addScaling() {
	s := f.settings.Scaling
	for _, name := range sorted(s.Simple) {
		p := s.Simple[name]
		f.addAdjusting("simple/"+name, p.Adjusting, &awsautoscaling.CfnScalingPolicyProps{
			PolicyType: new("SimpleScaling"), ScalingAdjustment: number(p.Adjustment), Cooldown: wholeSeconds(p.Cooldown),
		})
	}
	for _, name := range sorted(s.Step) {
		p := s.Step[name]
		var steps []*awsautoscaling.CfnScalingPolicy_StepAdjustmentProperty
		for _, step := range p.Steps {
			steps = append(steps, &awsautoscaling.CfnScalingPolicy_StepAdjustmentProperty{
				MetricIntervalLowerBound: step.From, MetricIntervalUpperBound: step.To, ScalingAdjustment: number(step.Adjustment),
			})
		}
		f.addAdjusting("step/"+name, p.Adjusting, &awsautoscaling.CfnScalingPolicyProps{
			PolicyType: new("StepScaling"), StepAdjustments: list(steps), MetricAggregationType: text(p.Aggregation), EstimatedInstanceWarmup: seconds(p.Warmup),
		})
	}
	for _, name := range sorted(s.TargetTracking) {
		p := s.TargetTracking[name]
		f.addPolicy("targetTracking/"+name, &awsautoscaling.CfnScalingPolicyProps{
			PolicyType: new("TargetTrackingScaling"), TargetTrackingConfiguration: tracking(p), EstimatedInstanceWarmup: seconds(p.Warmup),
		})
	}
	for _, name := range sorted(s.Schedules) {
		a := s.Schedules[name]
		f.Schedules[name] = awsautoscaling.NewCfnScheduledAction(f.Construct, new("schedule/"+name), &awsautoscaling.CfnScheduledActionProps{
			AutoScalingGroupName: f.group.Ref(), Recurrence: text(a.Cron), TimeZone: text(a.TimeZone), StartTime: text(a.Start), EndTime: text(a.End),
			MinSize: number(a.Min), MaxSize: number(a.Max), DesiredCapacity: number(a.Desired),
		})
	}
}

func wholeSeconds(d *Duration) *string {
	if d == nil {
		return nil
	}
	return printed(new(int(*seconds(d))))
}

func (f *Fleet) addPolicy(key string, props *awsautoscaling.CfnScalingPolicyProps) {
	props.AutoScalingGroupName = f.group.Ref()
	f.Policies[key] = awsautoscaling.NewCfnScalingPolicy(f.Construct, &key, props)
}

func (f *Fleet) addAdjusting(key string, a Adjusting, props *awsautoscaling.CfnScalingPolicyProps) {
	props.AdjustmentType, props.MinAdjustmentMagnitude = new(cmp.Or(a.AdjustmentType, "ChangeInCapacity")), number(a.MinMagnitude)
	f.addPolicy(key, props)
	if a.Alarm == nil {
		return
	}
	comparison := "GreaterThanOrEqualToThreshold"
	if a.Alarm.AtMost != nil {
		comparison = "LessThanOrEqualToThreshold"
	}
	var dimensions []*awscloudwatch.CfnAlarm_DimensionProperty
	for _, name := range sorted(a.Alarm.Dimensions) {
		dimensions = append(dimensions, &awscloudwatch.CfnAlarm_DimensionProperty{Name: &name, Value: new(a.Alarm.Dimensions[name])})
	}
	awscloudwatch.NewCfnAlarm(f.Construct, new(key+"/alarm"), &awscloudwatch.CfnAlarmProps{
		Namespace: &a.Alarm.Namespace, MetricName: &a.Alarm.Name, Dimensions: list(dimensions), Statistic: new(cmp.Or(a.Alarm.Statistic, "Average")),
		Period: new(60.0), EvaluationPeriods: number(cmp.Or(a.Alarm.Minutes, new(1))),
		ComparisonOperator: &comparison, Threshold: cmp.Or(a.Alarm.AtLeast, a.Alarm.AtMost), AlarmActions: &[]any{f.Policies[key].Ref()},
	})
}

func tracking(p TrackingPolicy) *awsautoscaling.CfnScalingPolicy_TargetTrackingConfigurationProperty {
	c := &awsautoscaling.CfnScalingPolicy_TargetTrackingConfigurationProperty{TargetValue: p.Target, DisableScaleIn: ifTrue(p.DisableScaleIn)}
	if p.Metric == nil {
		c.PredefinedMetricSpecification = &awsautoscaling.CfnScalingPolicy_PredefinedMetricSpecificationProperty{
			PredefinedMetricType: &p.Predefined, ResourceLabel: text(p.ResourceLabel),
		}
		return c
	}
	var dimensions []*awsautoscaling.CfnScalingPolicy_MetricDimensionProperty
	for _, name := range sorted(p.Metric.Dimensions) {
		dimensions = append(dimensions, &awsautoscaling.CfnScalingPolicy_MetricDimensionProperty{Name: &name, Value: new(p.Metric.Dimensions[name])})
	}
	c.CustomizedMetricSpecification = &awsautoscaling.CfnScalingPolicy_CustomizedMetricSpecificationProperty{
		Namespace: &p.Metric.Namespace, MetricName: &p.Metric.Name, Dimensions: list(dimensions), Statistic: new(cmp.Or(p.Metric.Statistic, "Average")),
	}
	return c
}
