// Package relaunch launches, changes, starts, parks or terminates one instance outside a group. It
// chooses the strategy and the hosts, and decides when a Mac is to be brought back unasked.
package relaunch

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// A Request asks for a relaunch, a start or a park.
type Request struct {
	Instance fleet.InstanceID `json:"instanceId"`
	fleet.Change
	fleet.HostList
	DeleteRoot bool `json:"deleteRoot,omitempty"`
	Force      bool `json:"force,omitempty"`
	// IfChanged leaves an instance alone that already is as asked.
	IfChanged bool `json:"ifChanged,omitempty"`
	// Rollback undoes the instance's last finished change, in place of a Change.
	Rollback bool `json:"rollback,omitempty"`
}

// Validate checks the form of each field.
func (r Request) Validate() error {
	if r.Instance == "" {
		return fleet.Errorf(fleet.InvalidInput, `No instance is named: give {"instanceId":"i-…"}.`)
	}
	if r.Rollback && (r.Image != "" || r.Type != "" || r.IfChanged) {
		return fleet.Errorf(fleet.InvalidInput, "A rollback returns to the root, image and type from before the last change. To name others takes a relaunch.")
	}
	return cmp.Or(r.Instance.Validate(), r.Change.Validate(fleet.MaxNewHosts), r.HostList.Validate())
}

// A Relaunch is the part of a record that is about one instance outside a group.
type Relaunch struct {
	Request Request `json:"request"`
	// UserData is the new user data, if there is to be any.
	UserData *fleet.Secret `json:"userData,omitempty"`
	// Declared, if set, is what the Mac is to be. The request's image and type take the place of its template's.
	Declared *Declaration `json:"declared,omitempty"`
	// Saved is the specification of an instance that has already gone.
	Saved *fleet.Spec `json:"saved,omitempty"`
	// RebootFirst gives a hung instance a reboot before it is moved.
	RebootFirst bool `json:"rebootFirst,omitempty"`
	// Evacuate rules out the instance's own host.
	Evacuate bool `json:"evacuate,omitempty"`
	// Event is the scheduled event that it leaves the host for.
	Event string `json:"event,omitempty"`
	// LastHost is what the stack remembers of that host.
	LastHost fleet.LastHost `json:"lastHost,omitzero"`
	// Reverts is the change that a rollback undoes, where it is not left to find the last.
	Reverts fleet.OperationID `json:"reverts,omitempty"`
	Job     *job.Job          `json:"job,omitempty"`
}

// An Operation is a launch, a relaunch, a start, a park or a termination.
type Operation struct {
	operation.Header
	Relaunch *Relaunch `json:"relaunch"`
}

// Job is nil until the operation has been planned.
func (o *Operation) Job() *job.Job { return o.Relaunch.Job }

// LockKey implements operation.Operation.
func (o *Operation) LockKey() string {
	if o.Kind == operation.KindLaunch {
		return LaunchLock(o.Account, o.Region, o.Target)
	}
	return o.Target
}

// Arguments implements operation.Operation.
func (o *Operation) Arguments() []byte {
	request := o.Relaunch.Request
	request.HostList, request.IfChanged = fleet.HostList{HostIDs: request.All()}, false
	if request.IsAuto() {
		request.Strategy = ""
	}
	text, _ := json.Marshal(Relaunch{Request: request, UserData: o.Relaunch.UserData, Declared: o.Relaunch.Declared}) // plain data cannot fail
	return text
}

// Resumable implements operation.Operation.
func (o *Operation) Resumable() bool {
	return !o.Running() && o.Job() != nil && len(o.Job().Unfinished) > 0
}

// Resume implements operation.Operation.
func (o *Operation) Resume(now time.Time) {
	if !o.Running() {
		// Its tag was taken off, and has to be put back first.
		o.Status, o.Phase, o.Error, o.WindDown, o.Ended, o.Breakdowns = operation.StatusRunning, operation.PhaseSaveSpec, nil, nil, time.Time{}, 0
		o.Tagged, o.TaggedAt = nil, time.Time{}
		o.Job().Reopen()
	}
	if j := o.Job(); j != nil {
		j.RestartWaits(now)
	}
	o.Header.Resume(now)
}

// Abort implements operation.Operation.
func (o *Operation) Abort(tidy bool, now time.Time) {
	o.Phase = operation.PhaseFinish
	if j := o.Job(); j != nil {
		j.Abort(o.WindDown, tidy, now)
		o.Phase = j.Phase()
	}
}

// Result implements operation.Operation.
func (o *Operation) Result() *fleet.Error {
	result := o.Header.Result()
	if o.Job() != nil {
		result = o.Job().Result(&o.Header)
	}
	if result != nil && o.Routine() && (result.Code == fleet.NotFound || result.Code == fleet.Busy) {
		// Someone else has ended the Mac, or is changing it, which is no failure.
		overtaken := *result
		overtaken.Code = fleet.Cancelled
		return &overtaken
	}
	return result
}

// Summary implements operation.Operation.
func (o *Operation) Summary() operation.Summary {
	s := o.Header.Summary()
	if j := o.Job(); j != nil {
		s.Strategy, s.Because, s.Resumable, s.Warnings = j.Strategy, j.Because, o.Resumable(), slices.Concat(j.Warnings, o.Warnings)
		s.Instance, s.Host, s.Image, s.Type = j.Current, j.Host, j.Image(), j.Want.Type
		s.KeptRoot, s.NewHosts, s.IdleHosts, s.Reverts = j.KeptRoot(), j.Search.Purchase.Bought, j.IdleHosts(), j.Reverts
		if o.Status == operation.StatusSucceeded {
			s.Standing = advice.New("%s", j.Standing())
		}
		if o.Status == operation.StatusSucceeded && o.Kind == operation.KindRelaunch && j.Strategy == "" {
			s.Standing = advice.New("%s already is a %s on %s. %s", j.Current, j.Want.Type, j.Image(), fleet.NothingChanged)
		}
	}
	return s
}

// ExpectedEnd implements operation.Operation.
func (o *Operation) ExpectedEnd(now time.Time) time.Time {
	if j := o.Job(); j != nil && !j.Done() {
		return j.ExpectedEnd(o.Timing, fleet.UsualDurations(j.Want.Type), now)
	}
	return time.Time{}
}

// keepRoutine is short because a fleet has a reset for every build.
const keepRoutine = 2 * 24 * time.Hour

// Expires implements operation.Operation. The record is kept while it may hold
// the only account of a terminated instance.
func (o *Operation) Expires() time.Time {
	if j := o.Job(); o.Resumable() || j != nil && j.Terminated && !j.Healthy && !j.Final {
		return time.Time{}
	}
	if o.Routine() && o.Status == operation.StatusSucceeded {
		return o.Ended.Add(keepRoutine)
	}
	return o.Header.Expires()
}

// New drafts a relaunch, a start, a park or a termination.
func New(kind operation.Kind, request Request, timing fleet.Timing) (*Operation, error) {
	op := &Operation{Header: operation.Header{Kind: kind, Target: string(request.Instance), Timing: timing}, Relaunch: &Relaunch{Request: request}}
	if kind != operation.KindRelaunch && (request.Image != "" || request.Type != "" || !request.IsAuto() || request.DeleteRoot || request.IfChanged || request.Rollback || request.InitRate != 0) {
		return op, fleet.Errorf(fleet.InvalidInput, "A %s changes neither image nor type, and has no strategy: that takes a relaunch.", kind)
	}
	return op, cmp.Or(request.Validate(), timing.Validate())
}

// ObstacleToReversing implements operation.Reversible.
func (o *Operation) ObstacleToReversing() string {
	switch j := o.Job(); {
	case j == nil || !j.Changed || j.Cause != nil:
	case o.Kind != operation.KindRelaunch || o.Recovers():
		return "it changes neither image nor type"
	case len(j.Rollbacks) == 0:
		return "its checks found no way back"
	}
	return ""
}

// Reverse implements operation.Reversible.
func (o *Operation) Reverse(reason *fleet.Error, now time.Time) {
	if j := o.Job(); j != nil {
		j.Reversed = true
	}
	o.BeginWindDown(reason, now)
}

// AwaitsHost reports whether the operation is a recovery that ended for want of a host.
func (o *Operation) AwaitsHost() bool {
	return o.Recovers() && !o.Running() && wantsHost(o.Error)
}

// Routine reports whether the operation is one that the stack runs many times a day, on members of groups too.
func (o *Operation) Routine() bool {
	return o.Kind == operation.KindReset || o.Kind == operation.KindRetire
}

// Recovers reports whether the operation brings a Mac back unasked.
func (o *Operation) Recovers() bool { return o.Trigger != "" }

// RepeatedBy reports whether a draft asks again for what this operation, the last on
// the same instance, has done or left unfinished. It refuses any other work on an instance that it terminated.
func (o *Operation) RepeatedBy(draft operation.Operation) (bool, *fleet.Error) {
	switch j := o.Job(); {
	case j == nil:
	case operation.SameWork(o, draft) && (o.Resumable() || j.Terminated && o.Error == nil):
		return true, nil
	case j.Terminated && o.Resumable():
		return false, fleet.Errorf(fleet.Busy, "%s was terminated by operation %s, which stopped short and holds its launch specification.", o.Target, o.ID).
			Then("Continue with: %s (it takes %s, %s and %s)", advice.On(advice.Resume, o.ID), advice.Host, advice.MaxNewHosts, advice.Timeout)
	case j.Terminated && j.Successor() != "":
		return false, fleet.Errorf(fleet.NotFound, "%s was replaced by %s in operation %s. Name that instance instead.", o.Target, j.Successor(), o.ID)
	}
	return false, nil
}
