package wiring

import "time"

// MetricNamespace holds the metrics that the functions write to their logs, in
// CloudWatch's embedded metric format. Alarms and the dashboard read them
// without dimensions, except for MetricHosts.
const MetricNamespace = "macwarden"

// DimensionReadiness splits MetricHosts.
const DimensionReadiness = "Readiness"

// The metrics' names.
const (
	MetricOperationsFailed      = "OperationsFailed"
	MetricOperationsSucceeded   = "OperationsSucceeded"
	MetricOperationsRunning     = "OperationsRunning"
	MetricHosts                 = "Hosts"
	MetricLongestScrubMinutes   = "LongestScrubMinutes"
	MetricScrubMinutes          = "ScrubMinutes"
	MetricWatcherRuns           = "WatcherRuns"
	MetricEventsIgnored         = "EventsIgnored"
	MetricRelaunchLimitReached  = "RelaunchLimitReached"
	MetricPoolsInOutage         = "PoolsInOutage"
	MetricGroupsBelowDesired    = "GroupsBelowDesired"
	MetricTerminationsHeld      = "TerminationsHeld"
	MetricGroupsLeftSuspended   = "GroupsLeftSuspended"
	MetricGroupsShortOfCapacity = "GroupsShortOfCapacity"
)

// MetricPeriod is that of every alarm and graph.
const MetricPeriod = 5 * time.Minute

// A Metric is one statistic of a CloudWatch metric, with at most one dimension.
type Metric struct {
	Namespace, Name, Statistic string
	Dimension, Value           string
}

func ours(name, statistic string) Metric {
	return Metric{Namespace: MetricNamespace, Name: name, Statistic: statistic}
}

var deadLetters = Metric{"AWS/SQS", "ApproximateNumberOfMessagesVisible", "Maximum", "QueueName", DeadLetterQueue}
