package config

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // Neither Lambda's runtime nor Windows has the zones.

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity/sizing"
	"github.com/macwarden/macwarden/internal/fleet/weekly"
)

const (
	usualLead   = time.Hour
	longestLead = 7 * 24 * time.Hour
	mostMetrics = 20
)

// A Capacity has the stack buy and release one group's hosts.
type Capacity struct {
	// The most hosts that the group may hold. This is your consent to buy them, and each is billed for at least 24 hours.
	MaxHosts *int `yaml:"maxHosts" json:"maxHosts" jsonschema:"required"`
	// How many hosts are never released. Use it for hosts under a Savings Plan, or for a type that is hard to get back. Default: 0.
	KeepHosts int `yaml:"keepHosts" json:"keepHosts,omitempty"`
	// How many Macs always run. Default: 0.
	Min int `yaml:"min" json:"min,omitempty"`
	// How many Macs are in service at which times. Where windows overlap, the largest counts.
	Schedule []Shift `yaml:"schedule" json:"schedule,omitempty"`
	// The time zone of the schedule and the holidays, such as Europe/Berlin. Daylight saving is followed. Default: UTC.
	TimeZone string `yaml:"timeZone" json:"timeZone,omitempty"`
	// The dates on which no window opens, such as 2030-12-25 or 2030-12-24..2031-01-01.
	Holidays []string `yaml:"holidays" json:"holidays,omitempty"`
	// How long before a window buying begins. Give a scarce type several hours, up to 7 days. Default: 1h.
	Lead *Duration `yaml:"lead" json:"lead,omitempty"`
	// Where CloudWatch has the number of builds that wait or run.
	Queue *Queue `yaml:"queue" json:"queue,omitempty"`
	// Another scaler owns the group's size, so the stack only buys hosts for it and releases the idle ones.
	Follow bool `yaml:"follow" json:"follow,omitempty"`
}

// A Shift is one window of a schedule.
type Shift struct {
	// Days and times, such as "Mon-Fri 09:00-18:00".
	When string `yaml:"when" json:"when" jsonschema:"required"`
	// How many Macs are in service when it opens.
	Macs int `yaml:"macs" json:"macs" jsonschema:"required"`
}

// A Queue is some metrics in CloudWatch.
type Queue struct {
	// The metrics that buildkite-agent-metrics publishes. They need the dimensions Org and Queue.
	Buildkite *Buildkite `yaml:"buildkite" json:"buildkite,omitempty"`
	// Up to 20 CloudWatch metrics, whose sum is the number of builds that wait or run.
	Metrics []QueueMetric `yaml:"metrics" json:"metrics,omitempty"`
}

// Buildkite names a queue there.
type Buildkite struct {
	// The organization's slug.
	Org string `yaml:"org" json:"org" jsonschema:"required"`
	// The queue's name.
	Queue string `yaml:"queue" json:"queue" jsonschema:"required"`
}

// A QueueMetric is one of CloudWatch's.
type QueueMetric struct {
	// The metric's namespace.
	Namespace string `yaml:"namespace" json:"namespace" jsonschema:"required"`
	// The metric's name.
	Name string `yaml:"name" json:"name" jsonschema:"required"`
	// All of the metric's dimensions.
	Dimensions map[string]string `yaml:"dimensions" json:"dimensions,omitempty"`
}

// All are the metrics to add up. Buildkite's are the builds that wait, and then those that run.
func (q Queue) All() (all []fleet.Metric) {
	if b := q.Buildkite; b != nil {
		for _, name := range []string{"ScheduledJobsCount", "RunningJobsCount"} {
			all = append(all, fleet.Metric{Namespace: "Buildkite", Name: name, Dimensions: map[string]string{"Org": b.Org, "Queue": b.Queue}})
		}
	}
	for _, metric := range q.Metrics {
		all = append(all, fleet.Metric(metric))
	}
	return all
}

// Policy is a group's settings as the decisions take them. Terraform cannot check them all, so they may have mistakes.
func (c Capacity) Policy(group string) (sizing.Policy, error) { return c.read(group, inCode) }

func (c Capacity) read(group string, errorf errorf) (sizing.Policy, error) {
	v, at := check{errorf: errorf}, "capacity."+group
	p := sizing.Policy{MaxHosts: *cmp.Or(c.MaxHosts, new(0)), KeepHosts: c.KeepHosts, Min: c.Min, Lead: time.Duration(*cmp.Or(c.Lead, new(Duration(usualLead)))), Queue: c.Queue != nil, Follow: c.Follow}
	v.require(c.MaxHosts != nil, at, "maxHosts is missing. It is the most hosts that the group may hold, and each is billed for at least 24 hours")
	v.require(p.MaxHosts >= 0 && p.MaxHosts <= fleet.MaxGroupHosts, at+".maxHosts", "must be from 0 to %d", fleet.MaxGroupHosts)
	withinMax := func(path string, number int) {
		v.require(number >= 0, path, "cannot be negative")
		v.require(number <= p.MaxHosts || c.MaxHosts == nil, path, "%d is above maxHosts, which is %d", number, p.MaxHosts)
	}
	withinMax(at+".keepHosts", c.KeepHosts)
	withinMax(at+".min", c.Min)
	v.require(p.Lead <= longestLead, at+".lead", "is more than 7 days")
	// LoadLocation would also take Local, which is another zone on each machine.
	var err error
	p.Zone, err = time.LoadLocation(c.TimeZone)
	v.require(err == nil && c.TimeZone != "Local", at+".timeZone", "expected the name of a time zone, such as Europe/Berlin or America/New_York, found %.60q", c.TimeZone)
	for i, shift := range c.Schedule {
		path := fmt.Sprintf("%s.schedule[%d]", at, i)
		when, ok := weekly.Parse(shift.When)
		v.require(ok, path+".when", `expected days and times such as "Mon-Fri 09:00-18:00", found %.60q`, shift.When)
		v.require(shift.Macs != 0, path, "macs is missing, or 0")
		withinMax(path+".macs", shift.Macs)
		p.Schedule = append(p.Schedule, sizing.Shift{When: when, Macs: shift.Macs})
	}
	for i, text := range c.Holidays {
		first, last, _ := strings.Cut(strings.ReplaceAll(text, " ", ""), "..")
		days := [2]string{first, cmp.Or(last, first)}
		v.require(isDate(days[0]) && isDate(days[1]) && days[0] <= days[1] && !strings.HasSuffix(text, ".."), fmt.Sprintf("%s.holidays[%d]", at, i),
			"expected a date such as 2030-12-25, or a first and a last such as 2030-12-24..2031-01-01, found %.60q", text)
		p.Holidays = append(p.Holidays, days)
	}
	if c.Queue != nil {
		c.Queue.validate(&v, at+".queue")
	}
	return p, errors.Join(v.mistakes...)
}

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

func (q Queue) validate(v *check, at string) {
	v.require((q.Buildkite == nil) != (len(q.Metrics) == 0), at, "expected either buildkite or metrics")
	v.require(q.Buildkite == nil || q.Buildkite.Org != "" && q.Buildkite.Queue != "", at+".buildkite", "needs an org and a queue")
	v.require(len(q.Metrics) <= mostMetrics, at+".metrics", "has more than %d metrics", mostMetrics)
	for i, metric := range q.Metrics {
		v.require(metric.Namespace != "" && metric.Name != "", fmt.Sprintf("%s.metrics[%d]", at, i), "a metric needs a namespace and a name")
	}
}
