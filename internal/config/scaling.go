package config

// Scaling is what changes a fleet's size. Each kind is by name.
type Scaling struct {
	// Policies that make one adjustment, and then cool down.
	Simple map[string]SimplePolicy `yaml:"simple"`
	// Policies whose adjustment depends on how far an alarm is breached.
	Step map[string]StepPolicy `yaml:"step"`
	// Policies that hold a metric at a value.
	TargetTracking map[string]TrackingPolicy `yaml:"targetTracking"`
	// Sizes by the clock.
	Schedules map[string]Schedule `yaml:"schedules"`
}

// Adjusting is what simple and step policies share.
type Adjusting struct {
	// What an adjustment means. Default: ChangeInCapacity.
	AdjustmentType string `yaml:"adjustmentType" jsonschema_extras:"enum=ChangeInCapacity,enum=ExactCapacity,enum=PercentChangeInCapacity"`
	// The fewest instances that a percentage stands for.
	MinMagnitude *int `yaml:"minMagnitude"`
	// The alarm that runs the policy. Without one, something else must.
	Alarm *Alarm `yaml:"alarm"`
}

// A SimplePolicy makes one adjustment.
type SimplePolicy struct {
	Adjusting `yaml:",inline"`
	// By how much, or to what, to scale.
	Adjustment *int `yaml:"adjustment" jsonschema:"required"`
	// How long before the next adjustment.
	Cooldown *Duration `yaml:"cooldown"`
}

// A StepPolicy has an adjustment for each range of a breach.
type StepPolicy struct {
	Adjusting `yaml:",inline"`
	// In ascending order, without gaps.
	Steps []Step `yaml:"steps" jsonschema:"required"`
	// How the metric's values are combined. Default: Average.
	Aggregation string `yaml:"aggregation" jsonschema_extras:"enum=Average,enum=Minimum,enum=Maximum"`
	// How long before a new instance counts in the metric.
	Warmup *Duration `yaml:"warmup"`
}

// A Step is a range, relative to the alarm's threshold.
type Step struct {
	// The lower bound, relative to the alarm's threshold. Default: none.
	From *float64 `yaml:"from"`
	// The upper bound. Default: none.
	To *float64 `yaml:"to"`
	// By how much, or to what, to scale.
	Adjustment *int `yaml:"adjustment" jsonschema:"required"`
}

// A TrackingPolicy holds a metric at a value.
type TrackingPolicy struct {
	// The value to hold.
	Target *float64 `yaml:"target" jsonschema:"required"`
	// One of Auto Scaling's own metrics, such as ASGAverageCPUUtilization.
	Predefined string `yaml:"predefined"`
	// The target group, for ALBRequestCountPerTarget.
	ResourceLabel string `yaml:"resourceLabel"`
	// A metric of your own, instead of a predefined one.
	Metric *Metric `yaml:"metric"`
	// Only scale out.
	DisableScaleIn bool `yaml:"disableScaleIn"`
	// How long before a new instance counts in the metric.
	Warmup *Duration `yaml:"warmup"`
}

// A Metric is one of CloudWatch's.
type Metric struct {
	// The metric's namespace.
	Namespace string `yaml:"namespace" jsonschema:"required"`
	// The metric's name.
	Name string `yaml:"name" jsonschema:"required"`
	// The metric's dimensions.
	Dimensions map[string]string `yaml:"dimensions"`
	// The metric's statistic. Default: Average.
	Statistic string `yaml:"statistic" jsonschema_extras:"enum=Average,enum=Minimum,enum=Maximum,enum=SampleCount,enum=Sum"`
}

// An Alarm goes off when a metric passes a threshold.
type Alarm struct {
	Metric `yaml:",inline"`
	// Go off at this value or more.
	AtLeast *float64 `yaml:"atLeast"`
	// Go off at this value or less.
	AtMost *float64 `yaml:"atMost"`
	// For how many minutes in a row. Default: 1.
	Minutes *int `yaml:"minutes"`
}

// A Schedule sets a fleet's sizes at certain times.
type Schedule struct {
	// Five fields, as in "0 7 * * 1-5".
	Cron string `yaml:"cron"`
	// For cron, such as Europe/Berlin. Default: UTC.
	TimeZone string `yaml:"timeZone"`
	// The first or only time, as in 2030-01-31T07:00:00Z.
	Start string `yaml:"start"`
	// When it stops recurring.
	End string `yaml:"end"`
	// The new least size.
	Min *int `yaml:"min"`
	// The new largest size.
	Max *int `yaml:"max"`
	// The new size.
	Desired *int `yaml:"desired"`
}
