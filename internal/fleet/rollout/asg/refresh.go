// Package asg carries a rollout out on an Auto Scaling group. It is what such a group
// adds to the policy in rollout: launch templates, the desired size, zones and scale-in protection.
package asg

import (
	"maps"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/override"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// A Refresh is the part of a record that is about a group.
type Refresh struct {
	Request Request `json:"request"`
	rollout.Progress
	// Planned is set once the checks have passed.
	Planned  bool           `json:"planned,omitempty"`
	Strategy fleet.Strategy `json:"strategy,omitempty"`
	Because  string         `json:"because,omitempty"`

	// Target is what was asked for, fixed at the start. Back is what most members
	// ran before; it is nil if that can no longer be launched.
	Target fleet.Setup  `json:"target,omitzero"`
	Back   *fleet.Setup `json:"back,omitempty"`
	// Contained is set until the canary has passed. The group then launches Back, except while it is LaunchingCanary.
	Contained       bool `json:"contained,omitempty"`
	LaunchingCanary bool `json:"launchingCanary,omitempty"`
	// SwapDeclined is set once AWS would not swap a canary. It is launched instead, or each successor would be tried in turn.
	SwapDeclined bool `json:"swapDeclined,omitempty"`
	// Resurvey is set when there may be outdated members that are not in Todo.
	Resurvey bool `json:"resurvey,omitempty"`
	// RatedVersion is a copy of the Target's version that gives the RootDevice the InitRate. The group is never left on it.
	RatedVersion int64  `json:"ratedVersion,omitempty"`
	RootDevice   string `json:"rootDevice,omitempty"`
	// Supplants is the version that the group had when a rollback began.
	Supplants int64 `json:"supplants,omitempty"`
	// Takeover is set if it carries on a native refresh.
	Takeover *Takeover `json:"takeover,omitempty"`
	// LaunchOverrides are the group's at the start, if the Target has any.
	LaunchOverrides []fleet.LaunchOverride `json:"overrides,omitempty"`
	// Hosts are those that the aim can be launched on, as read at HostsRead.
	Hosts     fleet.HostChoice `json:"hosts,omitzero"`
	HostsRead time.Time        `json:"hostsRead,omitzero"`
	Supply    capacity.Supply  `json:"supply,omitzero"`

	// Todo are the members that have yet to be changed, of Total.
	Todo map[fleet.InstanceID]Outdated `json:"todo,omitempty"`
	// Known are the members that need no watching into service.
	Known map[fleet.InstanceID]bool `json:"known,omitempty"`
	// Changed are the members that were swapped to the target, or launched with it.
	Changed []fleet.InstanceID `json:"changed,omitempty"`
	// Tasks are the members in flight.
	Tasks map[fleet.InstanceID]*Task `json:"tasks,omitempty"`
	// LeftDrained are the members that were drained, and then neither changed nor undrained.
	LeftDrained []fleet.InstanceID `json:"leftDrained,omitempty"`
	// Rebooted are the members that a swap was begun on.
	Rebooted map[fleet.InstanceID]bool `json:"rebooted,omitempty"`
	// Away are the members that the stack is resetting or retiring.
	Away map[fleet.InstanceID]bool `json:"away,omitempty"`
	// Stragglers is set when a member has reached the target after the rollout turned back.
	Stragglers bool `json:"stragglers,omitempty"`
	// Failing holds since when a member has not passed its checks.
	Failing map[fleet.InstanceID]time.Time `json:"failing,omitempty"`
	// FailedHosts are those of the group's that were seen to have failed.
	FailedHosts []fleet.HostID `json:"failedHosts,omitempty"`
	// Ignored are the protected and Standby members that are left as they are.
	Ignored []fleet.InstanceID `json:"ignored,omitempty"`

	Overrides override.Group `json:"books,omitzero"`
	// FloorChecked is when the members in flight were last held against the floor.
	FloorChecked time.Time `json:"weighed,omitzero"`
	NextRead     *NextRead `json:"nextRead,omitempty"`
	Quickest     Quickest  `json:"quickest,omitzero"`
	// LastTerminated is when a member was last terminated.
	LastTerminated time.Time `json:"departed,omitzero"`
	// JustLeft are the last members to have gone, which a read may still show (I3).
	JustLeft []fleet.InstanceID `json:"justLeft,omitempty"`
	// Marks holds when each call that is made only once was made.
	Marks operation.Marks `json:"marks,omitempty"`
	Tally operation.Tally `json:"tally,omitzero"`

	// Before is what the members ran at the start.
	Before rollout.Inventory `json:"before,omitempty"`
	Ending *Ending           `json:"ending,omitempty"`
	// Notes are what the checks have to warn of, and Supersedes the operation that it takes the group from.
	Notes      []string          `json:"-"`
	Supersedes fleet.OperationID `json:"-"`
	// Superseded is set once a restore has taken the group from this one.
	Superseded bool `json:"superseded,omitempty"`

	// InstanceStore is set if an outdated member has one (I13).
	InstanceStore bool    `json:"instanceStore,omitempty"`
	Preview       Preview `json:"-"`
}

// An Outdated is a member that has yet to be changed.
type Outdated struct {
	// Swap is set if that can be done in place, and holds what the job needs.
	Swap *SwapFacts `json:"swap,omitempty"`
	// Documents are its own, where they are not the group's.
	Documents fleet.Documents `json:"documents,omitzero"`
	// Urgent members go whatever their protection: they are broken, or ours.
	Urgent bool `json:"urgent,omitempty"`
}

// SwapFacts are what a swap has to know of a member.
type SwapFacts struct {
	Image      fleet.ImageID        `json:"image"`
	Root       fleet.Attachment     `json:"root"`
	RootVolume fleet.Volume         `json:"rootVolume"`
	Rollbacks  []job.RollbackMethod `json:"waysBack,omitempty"`
}

// A Purpose is why a member is in flight.
type Purpose string

// The purposes.
const (
	Swapping Purpose = "swap"
	Retiring Purpose = "retire"
	Arriving Purpose = "arrive"
)

// A Task is a member in flight.
type Task struct {
	Purpose Purpose  `json:"purpose"`
	Job     *job.Job `json:"job"`
	// Held keeps a swap from beginning until the member is protected from scale-in.
	Held bool `json:"held,omitempty"`
	// Outdated is set for a new member that was not launched with the aim.
	Outdated bool `json:"outdated,omitempty"`
	// Ended is when the job was first seen done; a warm-up runs from there.
	Ended time.Time `json:"ended,omitzero"`
	// Termination is set once a terminate may have been sent.
	Termination *Termination `json:"departure,omitempty"`
}

// A Termination is a call to terminate a member. It has no token (G8).
type Termination struct {
	Sent      time.Time `json:"sent"`
	Decrement bool      `json:"decrement,omitempty"`
	// Dated is set once Sent is known to be no earlier than the call. Until then it is when that was decided.
	Dated bool `json:"dated,omitempty"`
	// Certain is set once the call is known to have worked.
	Certain bool `json:"certain,omitempty"`
}

// Aim is what the members are being brought to.
func (r *Refresh) Aim() *fleet.Setup {
	if r.Reversed {
		return r.Back
	}
	return &r.Target
}

// untouched reports whether the task is to take its member out of service, and has yet to.
func (t *Task) untouched() bool {
	job := t.Job
	return t.Purpose != Arriving && t.Termination == nil && !job.Drained && !job.Changed && job.Failure == nil && !job.Declined
}

// floorCheckStale reports whether the group may have changed much since the floor was
// last looked at, as it may while the command was dead or could not reach AWS.
func (r *Refresh) floorCheckStale(timing fleet.Timing, now time.Time) bool {
	return now.Sub(r.FloorChecked) > timing.Poll.D()+fleet.StaleFor
}

// Jobs lists the jobs that can be advanced, in order of instance. None takes a
// member down on the strength of an old look at the floor.
func (r *Refresh) Jobs(timing fleet.Timing, now time.Time) []*job.Job {
	var jobs []*job.Job
	for _, id := range slices.Sorted(maps.Keys(r.Tasks)) {
		if task := r.Tasks[id]; !task.Held && !task.Job.Done() && (!task.untouched() || !r.floorCheckStale(timing, now)) {
			jobs = append(jobs, task.Job)
		}
	}
	return jobs
}

// Halt is why jobs that have changed nothing yet are to be called off, if they are.
func (o *Operation) Halt() *fleet.Error { return o.Refresh.Halt(&o.Header) }

// MovesHosts reports whether the refresh may launch or terminate.
func (r *Refresh) MovesHosts() bool {
	for _, outdated := range r.Todo {
		if outdated.Swap == nil {
			return true
		}
	}
	return r.Overrides.MovesMembers || len(r.Todo) > 0 && r.launchesExtra()
}

// skippedAndDrained lists the members that stay in the group, and cannot be counted on to serve.
func (r *Refresh) skippedAndDrained() []fleet.InstanceID {
	return slices.DeleteFunc(slices.Clone(r.Skipped), func(id fleet.InstanceID) bool { return !r.Known[id] || !slices.Contains(r.LeftDrained, id) })
}

// launchesExtra is the policy's, for the members that can serve.
func (r *Refresh) launchesExtra() bool {
	desired := r.Overrides.Owner.Desired
	return r.Request.LaunchesExtra(desired) || r.Request.Floor(desired) >= desired-len(r.skippedAndDrained())
}
