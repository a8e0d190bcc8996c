package standalone

import (
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// A Rollout is the part of a record that is about the Macs.
type Rollout struct {
	Request Request `json:"request"`
	rollout.Progress
	// Planned is set once the checks have passed. Image is then the request's, resolved.
	Planned  bool           `json:"planned,omitempty"`
	Strategy fleet.Strategy `json:"strategy,omitempty"`
	Because  string         `json:"because,omitempty"`
	Image    fleet.ImageID  `json:"image,omitempty"`
	// Macs are those that were running at the start. One that gets the tags later is not added: nobody has agreed to its change.
	Macs []*Mac `json:"macs,omitempty"`
	// Ignored are the outdated Macs that were stopped or parked.
	Ignored []fleet.InstanceID `json:"ignored,omitempty"`
	// Attempts counts the relaunches, so that each has its own id.
	Attempts int             `json:"attempts,omitempty"`
	Bought   []fleet.HostID  `json:"bought,omitempty"`
	Idle     []fleet.HostID  `json:"idle,omitempty"`
	Tally    operation.Tally `json:"tally,omitzero"`
	// Preview is what the checks found that only the question before a rollout needs.
	Preview Preview `json:"-"`
}

// A Preview sums up the relaunches of a rollout that has yet to begin.
type Preview struct {
	// Type is the one that the first outdated Mac ends as.
	Type string
	// Undrained counts the Macs that have no drain document, and NoWayBack those that could not be rolled back.
	Undrained, NoWayBack int
	Notes                []string
}

// A State is where a Mac stands in a rollout.
type State string

// The states. A Mac that is Current only counts towards the floor, and one that has Left not even that.
const (
	Current  State = "current"
	Outdated State = "outdated"
	Changed  State = "changed"
	Reverted State = "reverted"
	Failed   State = "failed"
	Left     State = "left"
)

// A Mac is one instance in a rollout, and its successors.
type Mac struct {
	ID    fleet.InstanceID `json:"id"`
	State State            `json:"state"`
	// Strategy is the one that the checks found for it, if they came to it.
	Strategy fleet.Strategy `json:"strategy,omitempty"`
	// Change is the relaunch that gave it the target, and Last the latest of any outcome, which Ended then.
	Change fleet.OperationID `json:"change,omitempty"`
	Last   fleet.OperationID `json:"last,omitempty"`
	Ended  time.Time         `json:"ended,omitzero"`
	// Drained is set if it was drained, and then neither changed nor undrained.
	Drained bool `json:"drained,omitempty"`
	// WaitsForHost is set if it found none while others were using them.
	WaitsForHost bool `json:"waitsForHost,omitempty"`
	// Relaunch is set while one is in flight.
	Relaunch *Relaunch `json:"relaunch,omitempty"`
}

// A Relaunch is what a rollout knows of one that it has begun.
type Relaunch struct {
	ID fleet.OperationID `json:"id"`
	// Backward is set if it undoes the Mac's Change.
	Backward bool `json:"backward,omitempty"`
	// Consent is how many of the rollout's new hosts it may buy.
	Consent int `json:"consent,omitempty"`
	// Logged counts the entries of its log that the rollout's has.
	Logged int `json:"logged,omitempty"`
	// Started is set once something runs it. Wake is when it next has work, if the rollout's own process does that.
	Started bool      `json:"started,omitempty"`
	Wake    time.Time `json:"wake,omitzero"`
	// CalledOff is set once it has been asked to wind down.
	CalledOff bool `json:"calledOff,omitempty"`
}

// backward reports whether Macs are being taken off the target.
func (r *Rollout) backward() bool { return r.Reversed || r.Request.Rollback }

// isDue reports whether a Mac has yet to be taken the way that the rollout is going.
func (r *Rollout) isDue(mac *Mac) bool {
	if slices.Contains(r.Skipped, mac.ID) {
		return false
	}
	if r.backward() {
		return mac.State == Changed
	}
	return mac.State == Outdated
}

func (r *Rollout) macsThat(holds func(*Mac) bool) []*Mac {
	return slices.DeleteFunc(slices.Clone(r.Macs), func(mac *Mac) bool { return !holds(mac) })
}

// In lists the Macs that are in a state.
func (r *Rollout) In(state State) []fleet.InstanceID {
	return idsOf(r.macsThat(func(mac *Mac) bool { return mac.State == state }))
}

// InFlight lists the Macs that are being relaunched.
func (r *Rollout) InFlight() []*Mac {
	return r.macsThat(func(mac *Mac) bool { return mac.Relaunch != nil })
}

// Due lists the Macs that the rollout has yet to finish with.
func (r *Rollout) Due() []fleet.InstanceID { return idsOf(r.macsThat(r.isDue)) }

// Present lists the Macs that count towards the floor.
func (r *Rollout) Present() []fleet.InstanceID {
	return idsOf(r.macsThat(func(mac *Mac) bool { return mac.State != Left }))
}

// Floor is the fewest Macs that stay in service.
func (r *Rollout) Floor() int { return r.Request.Floor(len(r.Present())) }

func idsOf(macs []*Mac) []fleet.InstanceID {
	ids := make([]fleet.InstanceID, len(macs))
	for i, mac := range macs {
		ids[i] = mac.ID
	}
	return ids
}
