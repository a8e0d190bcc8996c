package cloud

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/macwarden/macwarden/internal/fleet"
)

// mostQueries is the most metrics that one GetMetricData takes.
const mostQueries = 500

// Metrics reads each metric's highest value in each period, oldest first.
func (a *Account) Metrics(ctx context.Context, metrics []fleet.Metric, period time.Duration, from, until time.Time) ([][]fleet.Point, error) {
	series, index := make([][]fleet.Point, len(metrics)), map[string]int{}
	var queries []types.MetricDataQuery
	for n, metric := range metrics {
		id := "m" + strconv.Itoa(n)
		dimensions := each(slices.Sorted(maps.Keys(metric.Dimensions)), func(name string) types.Dimension {
			return types.Dimension{Name: &name, Value: new(metric.Dimensions[name])}
		})
		index[id], queries = n, append(queries, types.MetricDataQuery{Id: &id, MetricStat: &types.MetricStat{
			Metric: &types.Metric{Namespace: &metric.Namespace, MetricName: &metric.Name, Dimensions: dimensions}, Period: new(int32(period.Seconds())), Stat: new("Maximum"),
		}})
	}
	for batch := range slices.Chunk(queries, mostQueries) {
		input := &cloudwatch.GetMetricDataInput{MetricDataQueries: batch, StartTime: new(from.Truncate(period)), EndTime: &until, ScanBy: types.ScanByTimestampAscending}
		err := eachPage(ctx, cloudwatch.NewGetMetricDataPaginator(cloudwatch.NewFromConfig(a.config), input), func(page *cloudwatch.GetMetricDataOutput) {
			for _, result := range page.MetricDataResults {
				n := index[aws.ToString(result.Id)]
				for i := range min(len(result.Timestamps), len(result.Values)) {
					series[n] = append(series[n], fleet.Point{At: result.Timestamps[i], Value: result.Values[i]})
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return series, nil
}

// CPU reads how busy some instances have lately been, in percent. EC2 publishes that every five minutes.
func (a *Account) CPU(ctx context.Context, ids []fleet.InstanceID) (map[fleet.InstanceID]float64, error) {
	const period = 5 * time.Minute
	metrics := each(ids, func(id fleet.InstanceID) fleet.Metric {
		return fleet.Metric{Namespace: "AWS/EC2", Name: "CPUUtilization", Dimensions: map[string]string{"InstanceId": string(id)}}
	})
	series, err := a.Metrics(ctx, metrics, period, a.clock.Now().Add(-3*period), a.clock.Now())
	last := map[fleet.InstanceID]float64{}
	for n, points := range series {
		if len(points) > 0 {
			last[ids[n]] = points[len(points)-1].Value
		}
	}
	return last, err
}
