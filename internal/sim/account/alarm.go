package account

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	cwtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

// describeAlarms passes over names that it does not know, as AWS does.
func (a *Account) describeAlarms(_ *wire.Call, in *cloudwatch.DescribeAlarmsInput) (*cloudwatch.DescribeAlarmsOutput, error) {
	var all []cwtypes.MetricAlarm
	for _, name := range slices.Sorted(maps.Keys(a.alarms)) {
		state := a.alarms[name]
		named := len(in.AlarmNames) == 0 || slices.Contains(in.AlarmNames, name)
		typed := len(in.AlarmTypes) == 0 || slices.Contains(in.AlarmTypes, cwtypes.AlarmTypeMetricAlarm)
		if named && typed && cmp.Or(in.StateValue, state) == state {
			all = append(all, cwtypes.MetricAlarm{AlarmName: &name, AlarmArn: new(a.arn("cloudwatch", "alarm:"+name)), StateValue: state})
		}
	}
	found, next, err := pageOf(all, pageRule{1, 100, 50}, in.MaxRecords, in.NextToken)
	return &cloudwatch.DescribeAlarmsOutput{MetricAlarms: found, NextToken: next}, err
}
