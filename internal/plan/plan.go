// Package plan says what a relaunch or refresh will do, by running the real
// workflow on a simulated copy of the account.
package plan

import (
	"math"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/sim/timeline"
)

// A Plan is what came of the rehearsals. It holds no user data.
type Plan struct {
	Kind   operation.Kind `json:"kind"`
	Target string         `json:"target"`
	// Name is an instance's Name tag.
	Name     string `json:"name,omitempty"`
	Region   string `json:"region"`
	Deployed bool   `json:"deployed"`
	// From and To are the images and types before and after.
	From []Setup `json:"from"`
	To   Setup   `json:"to,omitzero"`

	Outcome
	Because string    `json:"because,omitempty"`
	EndsAt  time.Time `json:"endsAt,omitzero"`
	// Range is nil unless a scrub decides when the change ends.
	Range *Range `json:"range,omitempty"`
	// InService is the number of instances in service now, and Floor the fewest that a group may have.
	InService int `json:"inService"`
	Floor     int `json:"floor"`

	// Initialization is set if the change has an initialization rate.
	Initialization fleet.InitCost `json:"initialization,omitzero"`

	Instances    []Journey     `json:"instances"`
	Loses        []string      `json:"loses"`
	Rollback     Rollback      `json:"rollback,omitzero"`
	Alternatives []Alternative `json:"alternatives"`
	Timings      []Timing      `json:"timings"`
	Notes        []string      `json:"notes"`
	// Assumptions stand in for saved files that were not there.
	Assumptions []Assumption `json:"assumptions,omitempty"`

	Chart timeline.Chart `json:"-"`
}

// A Setup is an image on a type.
type Setup struct {
	Image fleet.ImageID `json:"imageId"`
	Type  string        `json:"instanceType"`
}

// An Outcome is the figures by which ways of making a change compare.
type Outcome struct {
	// Strategy is empty if the change is refused, or if there is nothing to do.
	Strategy     fleet.Strategy `json:"strategy,omitempty"`
	Minutes      float64        `json:"minutes"`
	MinInService int            `json:"minInService"`
	// Downtime is whether there is a time with nothing in service.
	Downtime        bool    `json:"downtime"`
	DowntimeMinutes float64 `json:"downtimeMinutes"`
	HostsAllocated  int     `json:"hostsAllocated"`
	// HostHours are the least that those hosts are billed, and USD is their price, if that is known.
	HostHours int     `json:"hostHours"`
	USD       float64 `json:"usd,omitempty"`
	// Error is why the change would be refused, or would fail.
	Error *fleet.Error `json:"error,omitempty"`
}

// Refused reports whether the checks would end the change before it began.
func (o Outcome) Refused() bool { return o.Error != nil && o.Strategy == "" }

// A Journey is what one instance goes through. One that is yet to be launched,
// like a host that is yet to be allocated, has a number in place of an id.
type Journey struct {
	Instance string  `json:"instance"`
	Stages   []Stage `json:"stages"`
}

// A Stage is an activity on a host, from a minute of the operation on.
type Stage struct {
	Activity timeline.Activity `json:"activity"`
	Host     string            `json:"host,omitempty"`
	Minute   float64           `json:"minute"`
}

// A Rollback is how a failure would be undone.
type Rollback struct {
	// How is empty if it could not be.
	How string `json:"how"`
	// Minutes run from the start until all is back, if the new image never passes
	// its checks. They are 0 if the image stays, or if that rehearsal did not get back.
	Minutes float64 `json:"minutes,omitempty"`
}

// An Alternative is another way that is better in some respect.
type Alternative struct {
	// Change is the settings to add, in the front end's words.
	Change string `json:"change"`
	Outcome
}

// A Timing is how long the rehearsal let AWS take over something.
type Timing struct {
	Of      string  `json:"of"`
	Minutes float64 `json:"minutes"`
	// Seen counts the durations that it is the median of; 0 for a default.
	Seen int `json:"seen"`
}

// An Assumption is taken to be so until the commands have been run.
type Assumption struct {
	Assumed  string   `json:"assumed"`
	Commands []string `json:"commands"`
}

func minutes(d time.Duration) float64 { return math.Round(d.Minutes()*100) / 100 }

// Duration is a plan's minutes as a length of time.
func Duration(minutes float64) time.Duration { return time.Duration(minutes * float64(time.Minute)) }
