// Package standalone carries a rollout out on the Macs that have some tags and are in no
// group. It changes none itself: it begins a relaunch for each, as the policy in rollout allows.
package standalone

import (
	"cmp"
	"strings"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// A Request asks for the standalone Macs that have all of some tags to be changed.
type Request struct {
	Tags fleet.Tags `json:"tags"`
	rollout.Policy
}

// Validate checks the form of each field.
func (r Request) Validate() error {
	switch {
	case len(r.Tags) == 0 || r.Tags.Has(""):
		return fleet.Invalid(advice.Tag, "needs a key and a value, such as role=build.")
	case r.Image == "" && r.Type == "" && !r.NoSkipMatching && !r.Rollback:
		return fleet.Errorf(fleet.InvalidInput, "Standalone Macs have no launch template to follow.").Try("Name what they are to run with %s or %s, or reset them all with %s.", advice.Image, advice.Type, advice.NoSkipMatching)
	case r.Strategy == fleet.Surge || r.UseSpares:
		return fleet.Errorf(fleet.InvalidInput, "A rollout over standalone Macs keeps each one's addresses and volumes, which a second instance beside it could not have.").
			Try("Leave out %s and %s.", advice.Strategy.To(fleet.Surge), advice.UseSpares)
	}
	return r.Policy.Validate()
}

// Selector writes the tags as people give them, in order of key.
func (r Request) Selector() string {
	var pairs []string
	for _, key := range r.Tags.Keys() {
		pairs = append(pairs, key+"="+r.Tags[key])
	}
	return strings.Join(pairs, ",")
}

// Matches reports whether an instance has every tag.
func (r Request) Matches(instance fleet.Instance) bool {
	for key, value := range r.Tags {
		if !instance.Tags.Has(key) || instance.Tags[key] != value {
			return false
		}
	}
	return true
}

// New drafts a rollout.
func New(request Request, timing fleet.Timing) (*Operation, error) {
	return &Operation{Header: operation.Header{Kind: operation.KindRollout, Target: request.Selector(), Timing: timing}, Standalone: &Rollout{Request: request}}, cmp.Or(request.Validate(), timing.Validate())
}
