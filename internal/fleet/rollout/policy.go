// Package rollout is the policy for changing many instances: the floor, the canary,
// checkpoints, and when to roll back. It knows nothing of what holds the instances;
// a driver such as asg reads those, asks the policy, and acts.
package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// A Policy says what is rolled out, and how carefully.
type Policy struct {
	fleet.Change
	// MinHealthy and MaxHealthy are percentages of the size that the owner wants.
	MinHealthy int `json:"minHealthy"`
	MaxHealthy int `json:"maxHealthy"`
	// Canary is a number of instances, and Checkpoints are percentages.
	Canary          int            `json:"canary,omitempty"`
	Checkpoints     []int          `json:"checkpoints,omitempty"`
	CheckpointDelay fleet.Duration `json:"checkpointDelay"`
	BakeTime        fleet.Duration `json:"bakeTime,omitempty"`
	Warmup          fleet.Duration `json:"warmup,omitempty"`
	Alarms          []string       `json:"alarms,omitempty"`
	UseSpares       bool           `json:"useSpares,omitempty"`
	NoRollback      bool           `json:"noRollback,omitempty"`
	// Hold waits for a person after the canary and at each checkpoint.
	Hold bool `json:"hold,omitempty"`
	// Tolerate is how many instances whose drain fails may be left as they are.
	Tolerate int `json:"tolerate,omitempty"`
	// NoSkipMatching also changes the instances that are up to date.
	NoSkipMatching bool `json:"noSkipMatching,omitempty"`
	// Rollback undoes the last finished rollout, in place of a Change.
	Rollback bool `json:"rollback,omitempty"`
}

// DefaultPolicy is that of a request that states none.
func DefaultPolicy() Policy {
	return Policy{MinHealthy: 90, MaxHealthy: 200, CheckpointDelay: fleet.Duration(time.Hour)}
}

// AsBefore is a rollback's percentage that is to be taken from the rollout that it undoes.
const AsBefore = -1

// RollbackPolicy is that of a rollback that states none.
func RollbackPolicy() Policy {
	p := DefaultPolicy()
	p.Rollback, p.MinHealthy, p.MaxHealthy = true, AsBefore, AsBefore
	return p
}

// Inherit fills in what a rollback has left to the rollout that it undoes.
func (p *Policy) Inherit(undone Policy) {
	if p.MinHealthy == AsBefore {
		p.MinHealthy = undone.MinHealthy
	}
	if p.MaxHealthy == AsBefore {
		p.MaxHealthy = undone.MaxHealthy
	}
	p.Warmup = cmp.Or(p.Warmup, undone.Warmup)
}

// Validate checks the form of each field.
func (p Policy) Validate() error {
	const longest = fleet.Duration(48 * time.Hour)
	if p.Rollback {
		p.Inherit(DefaultPolicy())
	}
	switch {
	case p.Rollback && (p.Image != "" || p.Type != "" || p.NoSkipMatching):
		return fleet.Errorf(fleet.InvalidInput, "A rollback returns to the image and type from before the last refresh. To name others takes a refresh.")
	case p.Tolerate < 0:
		return fleet.Invalid(advice.Tolerate, "is %d: it cannot be negative.", p.Tolerate)
	case p.Hold && p.Canary == 0 && len(p.Checkpoints) < 2:
		return fleet.Invalid(advice.Hold, "waits after the canary and at each checkpoint before the last, and this rollout has neither.").Try("Add %s, or %s.", advice.Canary.To(1), advice.Checkpoints.To("50,100"))
	case p.MinHealthy < 0 || p.MinHealthy > 100:
		return fleet.Invalid(advice.MinHealthy, "is %d: it must be a percentage from 0 to 100.", p.MinHealthy)
	case p.MaxHealthy < 100 || p.MaxHealthy > 200:
		return fleet.Invalid(advice.MaxHealthy, "is %d: it must be a percentage from 100 to 200.", p.MaxHealthy)
	case p.Canary < 0:
		return fleet.Invalid(advice.Canary, "is %d: it cannot be negative.", p.Canary)
	case !slices.IsSorted(p.Checkpoints) || len(slices.Compact(slices.Clone(p.Checkpoints))) < len(p.Checkpoints) ||
		slices.ContainsFunc(p.Checkpoints, func(p int) bool { return p < 1 || p > 100 }):
		return fleet.Invalid(advice.Checkpoints, "is %v: it must be ascending percentages from 1 to 100, as in 20,50,100.", p.Checkpoints)
	case len(p.Alarms) > 100:
		return fleet.Errorf(fleet.InvalidInput, "%d alarms are named: the limit is 100.", len(p.Alarms))
	}
	for i, pause := range []fleet.Duration{p.CheckpointDelay, p.BakeTime, p.Warmup} {
		if pause < 0 || pause > longest {
			return fleet.Invalid([]advice.Setting{advice.CheckpointDelay, advice.BakeTime, advice.Warmup}[i], "is %s: it must be from 0 to 48h.", pause.D())
		}
	}
	return p.Change.Validate(fleet.MaxGroupHosts)
}

// BuildsWillEnd is the warning for a rollout over total instances, of which some have no drain.
func BuildsWillEnd(undrained, total int) advice.Text {
	which := "these Macs have no drain"
	if undrained < total {
		which = fmt.Sprintf("there is no drain for %d of these %d Macs", undrained, total)
	}
	return advice.New("running builds will be ended, since %s. To let builds finish first, name a document in the tag %s; %s does that for the usual CI agents.", which, fleet.TagDrain, advice.Adopt)
}
