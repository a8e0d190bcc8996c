package wiring

import (
	"cmp"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
)

// An Alarm notifies the stack's topic. Its Advice is the text of that notification.
type Alarm struct {
	Name, Advice string
	Metric       Metric
	// It goes off once the metric has been Above this for as long as Lasting.
	Above   float64
	Lasting time.Duration
	// OnSilence turns it round: it goes off when nothing is counted.
	OnSilence bool
}

// Periods is how many of MetricPeriod it takes to go off.
func (a Alarm) Periods() int { return int(cmp.Or(a.Lasting, MetricPeriod) / MetricPeriod) }

// Comparison is in CloudWatch's words.
func (a Alarm) Comparison() string {
	if a.OnSilence {
		return "LessThanOrEqualToThreshold"
	}
	return "GreaterThanThreshold"
}

// MissingData is in CloudWatch's words.
func (a Alarm) MissingData() string {
	if a.OnSilence {
		return "breaching"
	}
	return "notBreaching"
}

// Alarms lists every alarm.
var Alarms = []Alarm{
	{
		Name: "operation-failed", Metric: ours(MetricOperationsFailed, "Sum"),
		Advice: "A macwarden operation failed. Run macwarden ops list to see which, how things were left, and how to continue.",
	},
	{
		Name: "host-scrubbing-too-long", Metric: ours(MetricLongestScrubMinutes, "Maximum"), Above: fleet.LongestScrub.Minutes(),
		Advice: "A Dedicated Host has been scrubbing for more than 4.5 hours. Run macwarden status to see which; if it stays pending, ask AWS Support about it.",
	},
	{
		Name: "dead-letters", Metric: deadLetters,
		Advice: "macwarden could not handle an event. Read it and its reason in the SQS queue " + DeadLetterQueue + ", then delete it to clear this alarm.",
	},
	{
		Name: "watcher-silent", Metric: ours(MetricWatcherRuns, "Sum"), OnSilence: true, Lasting: 15 * time.Minute,
		Advice: "macwarden's watcher has not finished a run for 15 minutes, so nothing notices ready hosts or lost events. Read the log group /aws/lambda/" + NamePrefix + Watcher + ".",
	},
	{
		Name: "relaunch-limit-reached", Metric: ours(MetricRelaunchLimitReached, "Sum"),
		Advice: "A Mac needed more than 3 automatic relaunches in a day, so macwarden has left it down. Find out what keeps ending it, then run macwarden relaunch or macwarden start.",
	},
	{
		Name: "pool-outage", Metric: ours(MetricPoolsInOutage, "Maximum"),
		Advice: "More than a fifth of a pool's Macs fail their status checks, so macwarden has stopped repairing that pool. Look at AWS Health and at the network; repairs go on by themselves once fewer are unhealthy.",
	},
	{
		// Besides the scrub there are a termination, Auto Scaling's wait after a failed launch, and a boot.
		Name: "group-below-desired", Metric: ours(MetricGroupsBelowDesired, "Minimum"), Lasting: fleet.LongestScrub + 90*time.Minute,
		Advice: "An Auto Scaling group has had fewer instances than desired for 6 hours, which is longer than the longest scrub and a boot. Run macwarden status, and read the group's activity history.",
	},
	{
		Name: "capacity-short", Metric: ours(MetricGroupsShortOfCapacity, "Minimum"),
		Advice: "A group's schedule is about to need more Macs than it has hosts for, or its capacity policy cannot be carried out. The topic has a message that names the group and the cause.",
	},
	{
		Name: "termination-held", Metric: ours(MetricTerminationsHeld, "Maximum"),
		Advice: "A Mac is leaving its group, and the stack may not run its drain document. Its termination is held for up to 48 hours. Run macwarden doctor to see what to allow.",
	},
	{
		Name: "group-left-suspended", Metric: ours(MetricGroupsLeftSuspended, "Minimum"), Lasting: 15 * time.Minute,
		Advice: "An Auto Scaling group has suspended processes and no operation is running on it, so it may not replace broken instances. Run macwarden ops list and macwarden doctor.",
	},
}
