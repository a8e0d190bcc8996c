package fleet

import "time"

// A Metric is one of CloudWatch's.
type Metric struct {
	Namespace, Name string
	Dimensions      map[string]string
}

// A Point is a metric's highest value in the period that begins At.
type Point struct {
	At    time.Time
	Value float64
}
