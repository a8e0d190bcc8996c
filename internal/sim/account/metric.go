package account

import (
	"slices"
	"sort"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	cwtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

const (
	// metricLag is how long after its minute begins a queue's value can be read.
	metricLag = 30 * time.Second
	// basicPeriod is that of EC2's basic monitoring, whose values come once their period is over.
	basicPeriod      = 5 * time.Minute
	idleCPU, busyCPU = 3.0, 70.0
)

// A series gives the value that was published for a minute, if any was.
type series func(minute time.Time) (value float64, published bool)

// seriesOf matches all of a metric's dimensions, as CloudWatch does. A metric that nobody publishes has no values.
func (a *Account) seriesOf(metric cwtypes.Metric) series {
	dimensions := map[string]string{}
	for _, d := range metric.Dimensions {
		dimensions[aws.ToString(d.Name)] = aws.ToString(d.Value)
	}
	namespace, name := aws.ToString(metric.Namespace), aws.ToString(metric.MetricName)
	if g := a.groupByName[dimensions["Queue"]]; namespace == "Buildkite" && len(dimensions) == 2 && dimensions["Org"] == "example" && g != nil {
		return func(minute time.Time) (float64, bool) { return a.queueMetric(&g.queue, name, minute) }
	}
	if i := a.instanceByID[dimensions["InstanceId"]]; namespace == "AWS/EC2" && name == "CPUUtilization" && len(dimensions) == 1 && i != nil {
		return func(minute time.Time) (float64, bool) { return a.cpuMetric(i, minute) }
	}
	return func(time.Time) (float64, bool) { return 0, false }
}

func (a *Account) queueMetric(q *jobQueue, name string, minute time.Time) (float64, bool) {
	var length queueLength
	if n := sort.Search(len(q.lengths), func(n int) bool { return q.lengths[n].since.After(minute) }); n > 0 {
		length = q.lengths[n-1]
	}
	silent := slices.ContainsFunc(q.silences, func(s [2]time.Time) bool { return !minute.Before(s[0]) && minute.Before(s[1]) })
	if silent || minute.Before(a.start) || a.time.Now().Before(minute.Add(metricLag)) {
		return 0, false
	}
	switch name {
	case "ScheduledJobsCount":
		return float64(length.waiting), true
	case "RunningJobsCount":
		return float64(length.running), true
	case "UnfinishedJobsCount":
		return float64(length.waiting + length.running), true
	}
	return 0, name == "WaitingJobsCount"
}

func (a *Account) cpuMetric(i *instance, minute time.Time) (float64, bool) {
	until := minute.Add(basicPeriod)
	if !minute.Truncate(basicPeriod).Equal(minute) || a.time.Now().Before(until) || minute.Before(i.started) || !i.active() {
		return 0, false
	}
	var busy time.Duration
	for _, job := range slices.Backward(i.jobs) {
		end := valueOr(job.Ended, a.elapsed())
		if end <= minute.Sub(a.start) {
			break
		}
		busy += max(0, min(end, until.Sub(a.start))-max(*job.Started, minute.Sub(a.start)))
	}
	return idleCPU + (busyCPU-idleCPU)*float64(busy)/float64(basicPeriod), true
}

// finestPeriod is what CloudWatch still keeps of values of some age.
func finestPeriod(age time.Duration) time.Duration {
	switch days := age.Hours() / 24; {
	case days > 63:
		return time.Hour
	case days > 15:
		return 5 * time.Minute
	}
	return time.Minute
}

// getMetricData models neither metric math nor paging, so it refuses a request that would need a second page.
func (a *Account) getMetricData(_ *wire.Call, in *cloudwatch.GetMetricDataInput) (*cloudwatch.GetMetricDataOutput, error) {
	finest := finestPeriod(a.time.Now().Sub(aws.ToTime(in.StartTime)))
	from, until := aws.ToTime(in.StartTime).Truncate(finest), aws.ToTime(in.EndTime)
	if len(in.MetricDataQueries) > 500 || !from.Before(until) {
		return nil, validationError("A request has at most 500 queries, and its StartTime is before its EndTime.")
	}
	out, points := &cloudwatch.GetMetricDataOutput{}, 0
	for _, query := range in.MetricDataQueries {
		stat := orZero(query.MetricStat)
		period, statistic := seconds(aws.ToInt32(stat.Period)), aws.ToString(stat.Stat)
		if period <= 0 || period%time.Minute != 0 || statistic != "Maximum" && statistic != "Average" {
			return nil, validationError("The simulator models Maximum and Average, over whole minutes.")
		}
		result, value := cwtypes.MetricDataResult{Id: query.Id, StatusCode: cwtypes.StatusCodeComplete}, a.seriesOf(orZero(stat.Metric))
		for at := from; at.Before(until) && period%finest == 0; at = at.Add(period) {
			if summary, published := summarize(value, at, period, statistic); published {
				result.Timestamps, result.Values = append(result.Timestamps, at), append(result.Values, summary)
			}
		}
		if points += len(result.Values); points > 100_800 {
			return nil, validationError("The simulator does not model a second page of values.")
		}
		if in.ScanBy != cwtypes.ScanByTimestampAscending {
			slices.Reverse(result.Timestamps)
			slices.Reverse(result.Values)
		}
		out.MetricDataResults = append(out.MetricDataResults, result)
	}
	return out, nil
}

func summarize(value series, from time.Time, period time.Duration, statistic string) (summary float64, published bool) {
	var most, sum, count float64
	for minute := from; minute.Sub(from) < period; minute = minute.Add(time.Minute) {
		if v, ok := value(minute); ok {
			most, sum, count = max(most, v), sum+v, count+1
		}
	}
	if statistic == "Average" && count > 0 {
		return sum / count, true
	}
	return most, count > 0
}
