// Package job takes one instance through its phases: drain, change, health check
// and rollback. Every kind of operation changes instances only through Advance.
package job

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// RouteOf lists the phases that a strategy goes through when all goes well.
func RouteOf(strategy fleet.Strategy) []operation.Phase {
	switch strategy {
	case fleet.Swap:
		return []operation.Phase{operation.PhaseDrain, operation.PhaseSwap, operation.PhaseHealth, operation.PhaseTidy}
	case fleet.Move:
		return []operation.Phase{operation.PhaseDrain, operation.PhaseStop, operation.PhaseFindHost, operation.PhaseStart, operation.PhaseHealth, operation.PhaseTidy}
	case fleet.Surge:
		return []operation.Phase{operation.PhaseFindHost, operation.PhaseLaunch, operation.PhaseAttach, operation.PhaseHealth, operation.PhaseDrain, operation.PhaseTerminate, operation.PhaseTidy}
	default:
		return []operation.Phase{operation.PhaseDrain, operation.PhaseTerminate, operation.PhaseFindHost, operation.PhaseLaunch, operation.PhaseAttach, operation.PhaseHealth, operation.PhaseTidy}
	}
}

// A Job takes one instance through its phases. It is stored before each
// change, and holds all that is needed to finish or undo.
type Job struct {
	Operation fleet.OperationID `json:"operation"`
	Strategy  fleet.Strategy    `json:"strategy,omitempty"`
	Because   string            `json:"because,omitempty"`
	Options

	// Old is the instance as it was, and Want what is being brought about.
	// For a Mac's first launch, Old has no id, and says only where that goes and with which tags.
	Old  fleet.Spec  `json:"old"`
	Want fleet.Build `json:"want"`
	// Back is what a rollback brings about, and Rollbacks how, best first.
	Back      fleet.Build      `json:"back,omitzero"`
	Rollbacks []RollbackMethod `json:"waysBack,omitempty"`

	// Aimed is the image that its refresh wanted of a member when the job Began.
	Aimed fleet.ImageID `json:"aimed,omitempty"`
	Began time.Time     `json:"began,omitzero"`

	// Route is the present phase and those to come. It is empty at the end.
	Route []operation.Phase `json:"route,omitempty"`
	Since time.Time         `json:"since"`
	// Marks holds when each call of the present phase was made.
	Marks operation.Marks `json:"marks,omitempty"`
	// Said holds what the present phase has logged that it is not to repeat.
	Said []string `json:"said,omitempty"`
	// Attempts counts tokens, so that each attempt has its own.
	Attempts int `json:"attempts,omitempty"`

	// Current is the instance that stands for the Mac: the old one, or its successor.
	Current fleet.InstanceID `json:"current"`
	// Leaving is the instance that the Terminate phase ends.
	Leaving fleet.InstanceID `json:"leaving,omitempty"`
	Search  Search           `json:"search,omitzero"`
	Swap    *RootSwap        `json:"swap,omitempty"`
	Command *Command         `json:"command,omitempty"`
	Doubt   HealthDoubt      `json:"doubt,omitzero"`
	Watch   *StatusWatch     `json:"watch,omitempty"`
	Progress

	// Cause is why the job is rolling back, and Failure why it stopped short.
	Cause   *fleet.Error `json:"cause,omitempty"`
	Failure *fleet.Error `json:"failure,omitempty"`
	// Unfinished is the route that a resume would take up.
	Unfinished []operation.Phase `json:"unfinished,omitempty"`
	// Warnings are things that the owner should know at the end.
	Warnings []string `json:"warnings,omitempty"`

	news []operation.Entry
}

// Options are fixed when a job is planned.
type Options struct {
	Documents  fleet.Documents `json:"documents,omitzero"`
	DeleteRoot bool            `json:"deleteRoot,omitempty"`
	// Resets is set if the new root is only for the next build, so that the next reset may delete it.
	Resets bool `json:"resets,omitempty"`
	// MayReplace lets a refused swap (S6) or change of type (I7) become a replace.
	MayReplace bool `json:"mayReplace,omitempty"`
	// Unasked jobs stand down when someone else takes the matter in hand.
	Unasked bool `json:"unasked,omitempty"`
	// ReuseRoot swaps the old root volume into the successor, if it has survived.
	ReuseRoot bool `json:"reuseRoot,omitempty"`
	// InitRate is for a root that the change makes, and not for one that a rollback does.
	InitRate fleet.InitRate `json:"initRate,omitempty"`
	// Reverts is the operation that this job undoes, and EarlierRoot the root that that one kept.
	// If AWS will not swap that in, the job may fall back on the image that it came from: OrItsImage.
	Reverts     fleet.OperationID `json:"reverts,omitempty"`
	EarlierRoot fleet.VolumeID    `json:"earlierRoot,omitempty"`
	OrItsImage  bool              `json:"orItsImage,omitempty"`
	// Final is set if the Mac is terminated for good: nothing is kept for a successor.
	Final bool `json:"final,omitempty"`
	// Hung instances are stopped by force.
	Hung bool `json:"hung,omitempty"`
	Park bool `json:"park,omitempty"`
	// ParkedTags describe its host, for the start that has to buy another.
	ParkedTags fleet.Tags `json:"parkedTags,omitempty"`
	// OnlyStarts waits for a stop that is under way, and never makes one.
	OnlyStarts bool `json:"onlyStarts,omitempty"`
	// InstanceStore is set if the old instance has one (I13).
	InstanceStore bool `json:"instanceStore,omitempty"`
	// Private is set if the old instance has no public address, so that a new interface must get none (I14).
	Private bool `json:"private,omitempty"`
	// StaysPut is set if no other host takes untargeted starts, so that a start on its own needs no affinity.
	StaysPut bool `json:"staysPut,omitempty"`
	// Subnets gives, by zone, where a surge puts the new interface.
	Subnets map[string]string `json:"subnets,omitempty"`
	// Member is set for an instance of an Auto Scaling group, which does its
	// own launching and terminating.
	Member bool `json:"member,omitempty"`
	// Quickest is the shortest swap or boot, whichever the job waits for, that its refresh has seen so far.
	Quickest fleet.Duration `json:"quickest,omitempty"`
	// Undoes is set for a job that is part of a wind-down, and so is not called off by it.
	Undoes bool `json:"undoes,omitempty"`
	// Leaves is set for a member that goes whatever comes of the job.
	Leaves bool `json:"leaves,omitempty"`
	// TargetGroups are those that a member is out of while it is swapped.
	TargetGroups []string `json:"targetGroups,omitempty"`
}

// Progress is what has been done to the Mac so far.
type Progress struct {
	// Drained is set once a drain may have been sent.
	Drained bool `json:"drained,omitempty"`
	// DrainRefused is set if SSM would not run the drain document at all.
	DrainRefused bool `json:"drainRefused,omitempty"`
	// Changed is set once a call that takes the old instance down may have been sent.
	Changed bool `json:"changed,omitempty"`
	// FlagsBorrowed is set once a DeleteOnTermination flag may have been cleared.
	FlagsBorrowed bool `json:"flagsBorrowed,omitempty"`
	// Terminated is set once a terminate of the old instance may have been sent.
	Terminated bool `json:"terminated,omitempty"`
	// RootRetired is set while the old root volume is off the instance.
	RootRetired bool `json:"rootRetired,omitempty"`
	// RootReturned is set once it has been put back.
	RootReturned bool `json:"rootReturned,omitempty"`
	// OnEarlierRoot is set while the instance has its EarlierRoot.
	OnEarlierRoot bool `json:"onEarlierRoot,omitempty"`
	// RateRefused is when a call with the InitRate was first refused.
	RateRefused time.Time `json:"rateRefused,omitzero"`
	// Reversed is set once someone has asked for the change to be rolled back.
	Reversed bool `json:"reversed,omitempty"`
	// Pinned is set once the instance's affinity may have been changed.
	Pinned bool `json:"pinned,omitempty"`
	// UserDataSet is set once its user data may have been changed.
	UserDataSet bool `json:"userDataSet,omitempty"`
	// Healthy is set while Current is known to be in service.
	Healthy bool `json:"healthy,omitempty"`
	// Host is where Current was last seen.
	Host fleet.HostID `json:"host,omitempty"`
	// FailedHost is a host of the instance's that was seen to have failed.
	FailedHost fleet.HostID `json:"failedHost,omitempty"`
	// Stranded is set once the instance has gone down with its host, and so cannot shut down in good order.
	Stranded bool `json:"stranded,omitempty"`
	// LastState is the state that Current was read in at the end of a job that failed.
	LastState fleet.InstanceState `json:"lastState,omitempty"`
	// FailedImage did not come up on the host FailedOn.
	FailedImage fleet.ImageID `json:"failedImage,omitempty"`
	FailedOn    fleet.HostID  `json:"failedOn,omitempty"`
	// Deregistered is set while a member may be out of its target groups.
	Deregistered bool `json:"deregistered,omitempty"`
	// Measured is how long its boot or swap took.
	Measured fleet.Measurements `json:"seen,omitzero"`
	// CalledOff is set if the job stopped because it was told to.
	CalledOff bool `json:"calledOff,omitempty"`
	// Declined is set when a member cannot be changed in place.
	Declined bool `json:"declined,omitempty"`
}

// Phase is the present phase; PhaseFinish once there is none.
func (j *Job) Phase() operation.Phase {
	if j.Done() {
		return operation.PhaseFinish
	}
	return j.Route[0]
}

// Done reports whether the job has ended, well or not.
func (j *Job) Done() bool { return len(j.Route) == 0 }

// Successor is the instance that was launched in place of the old one, if any.
func (j *Job) Successor() fleet.InstanceID {
	if j.Current == j.Old.ID {
		return ""
	}
	return j.Current
}

// Subject names the Mac in a message.
func (j *Job) Subject() string {
	return cmp.Or(string(j.Old.ID), fmt.Sprintf("the Mac %q", j.Old.Tags[fleet.TagName]))
}

// MovesHosts reports whether what is left to do vacates a host or needs one.
func (j *Job) MovesHosts() bool {
	return !j.Final && slices.ContainsFunc(j.Route, func(p operation.Phase) bool {
		return p == operation.PhaseStop || p == operation.PhaseTerminate || p == operation.PhaseFindHost
	})
}

// MayBuyHost reports whether the job has consent for a host that it may come to need.
func (j *Job) MayBuyHost() bool { return j.Search.Purchase.Allowed() && j.MovesHosts() }

// Reopen takes up a job that stopped short.
func (j *Job) Reopen() {
	j.Route, j.Unfinished, j.Failure, j.Marks, j.Said, j.Command = j.Unfinished, nil, nil, nil, nil, nil
	j.Search.Purchase.Refused, j.Search.Purchase.Shortage, j.LastState = false, capacity.Shortage{}, ""
}

// Abort stops a job that cannot be advanced, keeping its place for a resume.
// It goes on to tidy up, unless that is what cannot be done.
func (j *Job) Abort(reason *fleet.Error, tidy bool, now time.Time) {
	if j.Done() {
		return
	}
	if j.Phase() != operation.PhaseTidy {
		(&reconciler{Job: j, now: now}).suspend(reason)
	} else if j.Failure == nil && !tidy {
		j.Failure, j.Unfinished = reason, j.Route
	}
	if !tidy {
		j.Route = nil
	}
}

// RestartWaits gives each wait its full time again.
func (j *Job) RestartWaits(now time.Time) {
	j.Since, j.Search.Since, j.Search.Rejections, j.Watch = now, time.Time{}, 0, nil
}

// News returns what happened since it was last called.
func (j *Job) News() []operation.Entry {
	news := j.news
	j.news = nil
	return news
}

func (j *Job) token(purpose string) string {
	j.Attempts++
	return fmt.Sprintf("macwarden-%s-%s-%s-%d", j.Operation, j.Old.ID, purpose, j.Attempts)
}
