package config

import (
	"fmt"
	"strings"
	"time"
)

func (c *fleetCheck) scaling() {
	s := c.Scaling
	for _, name := range sorted(s.Simple) {
		policy, path := s.Simple[name], "scaling.simple."+name
		c.adjusting(path, policy.Adjusting)
		c.require(policy.Adjustment != nil, path, "adjustment is missing")
	}
	for _, name := range sorted(s.Step) {
		c.stepPolicy("scaling.step."+name, s.Step[name])
	}
	for _, name := range sorted(s.TargetTracking) {
		policy, path := s.TargetTracking[name], "scaling.targetTracking."+name
		c.require(policy.Target != nil, path, "target is missing")
		c.require((policy.Predefined == "") != (policy.Metric == nil), path, "expected either predefined or metric")
		c.require((policy.Predefined == "ALBRequestCountPerTarget") == (policy.ResourceLabel != ""), path, "resourceLabel and ALBRequestCountPerTarget go together")
		if policy.Metric != nil {
			c.metric(path+".metric", *policy.Metric)
		}
	}
	for _, name := range sorted(s.Schedules) {
		c.schedule("scaling.schedules."+name, s.Schedules[name])
	}
}

func (c *fleetCheck) adjusting(path string, a Adjusting) {
	c.oneOf(path+".adjustmentType", a.AdjustmentType, "ChangeInCapacity", "ExactCapacity", "PercentChangeInCapacity")
	c.require(a.MinMagnitude == nil || a.AdjustmentType == "PercentChangeInCapacity", path+".minMagnitude", "only PercentChangeInCapacity takes this")
	if a.Alarm != nil {
		c.metric(path+".alarm", a.Alarm.Metric)
		c.require((a.Alarm.AtLeast == nil) != (a.Alarm.AtMost == nil), path+".alarm", "expected either atLeast or atMost")
		c.within(path+".alarm.minutes", a.Alarm.Minutes, 1, 1440)
	}
}

func (c *fleetCheck) metric(path string, m Metric) {
	c.require(m.Namespace != "" && m.Name != "", path, "a metric needs a namespace and a name")
	c.oneOf(path+".statistic", m.Statistic, "Average", "Minimum", "Maximum", "SampleCount", "Sum")
}

func (c *fleetCheck) stepPolicy(path string, policy StepPolicy) {
	c.adjusting(path, policy.Adjusting)
	c.oneOf(path+".aggregation", policy.Aggregation, "Average", "Minimum", "Maximum")
	c.require(len(policy.Steps) > 0, path, "steps is missing")
	for i, step := range policy.Steps {
		at := fmt.Sprintf("%s.steps[%d]", path, i)
		c.require(step.Adjustment != nil, at, "adjustment is missing")
		c.require(step.From != nil || step.To != nil, at, "expected from, to, or both")
		c.require(step.From == nil || step.To == nil || *step.From < *step.To, at, "from must be less than to")
		if i > 0 {
			last := policy.Steps[i-1].To
			c.require(last != nil && step.From != nil && *last == *step.From, at, "from must be the to of the step before")
		}
	}
}

func (c *fleetCheck) schedule(path string, s Schedule) {
	c.require(s.Cron != "" || s.Start != "", path, "expected cron or start")
	c.require(s.Cron == "" || len(strings.Fields(s.Cron)) == 5, path+".cron", `expected five fields, as in "0 7 * * 1-5", found %.60q`, s.Cron)
	c.require(s.Min != nil || s.Max != nil || s.Desired != nil, path, "expected min, max or desired")
	least := 0
	for _, size := range []struct {
		key   string
		value *int
	}{{"min", s.Min}, {"desired", s.Desired}, {"max", s.Max}} {
		if c.within(path+"."+size.key, size.value, least, 100_000); size.value != nil {
			least = *size.value
		}
	}
	for _, moment := range [][2]string{{"start", s.Start}, {"end", s.End}} {
		_, err := time.Parse("2006-01-02T15:04:05Z", moment[1])
		c.require(moment[1] == "" || err == nil, path+"."+moment[0], "expected a time in UTC, such as 2030-01-31T07:00:00Z, found %.60q", moment[1])
	}
}
