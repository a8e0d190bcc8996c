package cloud

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
)

// Alarms reports, for each of the alarms that exists, whether it is firing.
func (a *Account) Alarms(ctx context.Context, names []string) (map[string]bool, error) {
	firing := map[string]bool{}
	err := inBatches(names, 100, func(batch []string) error {
		input := &cloudwatch.DescribeAlarmsInput{AlarmNames: batch, AlarmTypes: []types.AlarmType{types.AlarmTypeMetricAlarm, types.AlarmTypeCompositeAlarm}}
		return eachPage(ctx, cloudwatch.NewDescribeAlarmsPaginator(cloudwatch.NewFromConfig(a.config), input), func(page *cloudwatch.DescribeAlarmsOutput) {
			for _, alarm := range page.MetricAlarms {
				firing[aws.ToString(alarm.AlarmName)] = alarm.StateValue == types.StateValueAlarm
			}
			for _, alarm := range page.CompositeAlarms {
				firing[aws.ToString(alarm.AlarmName)] = alarm.StateValue == types.StateValueAlarm
			}
		})
	})
	return firing, err
}

// Firing lists those of some alarms that are in the ALARM state.
func (a *Account) Firing(ctx context.Context, names []string) ([]string, error) {
	fires, err := a.Alarms(ctx, names)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !fires[name] }), err
}
