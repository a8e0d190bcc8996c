package asg

import (
	"encoding/json"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// An Operation is a refresh of a group.
type Operation struct {
	operation.Header
	Refresh *Refresh `json:"refresh"`
}

// LockKey implements operation.Operation. Unlike an id, a group's name may recur in other accounts and Regions.
func (o *Operation) LockKey() string { return "group/" + o.Account + "/" + o.Region + "/" + o.Target }

// Arguments implements operation.Operation.
func (o *Operation) Arguments() []byte {
	request := o.Refresh.Request
	if request.IsAuto() {
		request.Strategy = ""
	}
	if request.IfChanged = false; request.Rollback {
		// Its other settings are filled in by its checks.
		request = RollbackRequest(request.Group)
	}
	text, _ := json.Marshal(request) // plain data cannot fail
	return text
}

// Resume implements operation.Operation.
func (o *Operation) Resume(now time.Time) {
	o.Refresh.Progressed, o.Refresh.NextRead = now, nil
	for _, task := range o.Refresh.Tasks {
		task.Job.RestartWaits(now)
	}
	o.Header.Resume(now)
}

// Abort implements operation.Operation. A group is never given up on while it has overrides.
func (o *Operation) Abort(bool, time.Time) {
	if o.Phase = operation.PhaseFinish; o.Refresh.Overrides.Active {
		o.Phase = operation.PhaseTidy
	}
}

// Result implements operation.Operation.
func (o *Operation) Result() *fleet.Error {
	if !o.Refresh.Planned {
		return o.Header.Result()
	}
	return o.Refresh.result(o)
}

// Summary implements operation.Operation.
func (o *Operation) Summary() operation.Summary {
	s, r := o.Header.Summary(), o.Refresh
	if !r.Planned {
		return s
	}
	s.Strategy, s.Because, s.Image, s.Type = r.Strategy, r.Because, r.Target.Image, r.Target.Type
	s.NewHosts, s.IdleHosts, s.Resumable = r.Supply.Bought, r.Supply.Idle, !o.Running() && o.OwesSize()
	s.Reverts, s.Refresh = r.Reverts, r.Progress.Summary(&o.Header, r.Request.Policy, len(r.Todo))
	s.Refresh.Tally, s.Refresh.Ignored, s.Refresh.RolledBack = r.Tally, r.Ignored, r.rolledBack()
	s.Refresh.TemplateID, s.Refresh.TemplateVersion = r.Target.Source.Template, r.Target.Version
	if o.Status == operation.StatusSucceeded {
		s.Standing = r.standing(o)
	}
	return s
}

// ExpectedEnd implements operation.Operation.
func (o *Operation) ExpectedEnd(now time.Time) (end time.Time) {
	if r := o.Refresh; r.Planned {
		end, _ = r.expectedEnd(o.Timing, fleet.UsualDurations(r.Aim().Type), now)
	}
	return end
}

// Rollout implements rollout.Operation.
func (o *Operation) Rollout() (*rollout.Progress, rollout.Policy) {
	return &o.Refresh.Progress, o.Refresh.Request.Policy
}

// ObstacleToReversing implements operation.Reversible.
func (o *Operation) ObstacleToReversing() string {
	switch r := o.Refresh; {
	case !r.Overrides.Active:
	case r.Request.Restore:
		return "it only gives the group back its size and settings"
	case r.Back == nil:
		return "the group had no outdated member on an image that can still be launched"
	}
	return ""
}

// Reverse implements operation.Reversible.
func (o *Operation) Reverse(reason *fleet.Error, now time.Time) {
	switch r := o.Refresh; {
	case !r.Overrides.Active || o.Phase == operation.PhaseTidy || o.Phase == operation.PhaseFinish:
		o.BeginWindDown(reason, now)
	case r.Cause == nil:
		r.Request.NoRollback = false
		r.Fail(&o.Header, reason, now)
	}
}
