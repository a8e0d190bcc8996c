package operation

import (
	"fmt"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// A Summary is an operation as programs get it: from --json, as an execution's
// output, and in events. It holds no user data.
type Summary struct {
	ID       fleet.OperationID `json:"operationId"`
	Kind     Kind              `json:"kind"`
	Target   string            `json:"target"`
	Status   Status            `json:"status"`
	Phase    Phase             `json:"phase,omitempty"`
	Strategy fleet.Strategy    `json:"strategy,omitempty"`
	Because  string            `json:"because,omitempty"`
	Trigger  string            `json:"trigger,omitempty"`
	// StartedBy is a caller's ARN, or words for what else began it.
	StartedBy string            `json:"startedBy,omitempty"`
	Parent    fleet.OperationID `json:"parentOperationId,omitempty"`
	// Reverts is the operation that a rollback undoes.
	Reverts fleet.OperationID `json:"revertsOperationId,omitempty"`
	Region  string            `json:"region"`
	Started time.Time         `json:"startedAt"`
	Ended   time.Time         `json:"endedAt,omitzero"`

	Instance  fleet.InstanceID `json:"instanceId,omitempty"`
	Host      fleet.HostID     `json:"hostId,omitempty"`
	Image     fleet.ImageID    `json:"imageId,omitempty"`
	Type      string           `json:"instanceType,omitempty"`
	KeptRoot  fleet.VolumeID   `json:"keptRootVolumeId,omitempty"`
	NewHosts  []fleet.HostID   `json:"allocatedHostIds,omitempty"`
	IdleHosts []fleet.HostID   `json:"idleHostIds,omitempty"`

	Hosts   []fleet.HostStatus `json:"hosts,omitempty"`
	Refresh *RefreshSummary    `json:"refresh,omitempty"`

	// Standing says where a successful operation left things, and Outcome is a front end's wording of it.
	Standing  advice.Text  `json:"-"`
	Outcome   string       `json:"outcome,omitempty"`
	Warnings  []string     `json:"warnings,omitempty"`
	Resumable bool         `json:"resumable,omitempty"`
	Error     *fleet.Error `json:"error,omitempty"`
}

// Summary implements Operation.
func (o *Header) Summary() Summary {
	summary := Summary{
		ID: o.ID, Kind: o.Kind, Target: o.Target, Status: o.Status, Trigger: o.Trigger, Region: o.Region,
		Started: o.Started.Truncate(time.Second), Ended: o.Ended.Truncate(time.Second), Error: o.Error, Warnings: o.Warnings,
	}
	switch summary.Parent, summary.StartedBy = o.Parent, o.StartedBy; {
	case o.Parent != "":
		summary.StartedBy = "operation " + string(o.Parent)
	case o.Trigger != "":
		summary.StartedBy = "the stack"
	}
	if o.Running() {
		summary.Phase = o.Phase
	}
	return summary
}

// A RefreshSummary is the part of a Summary that is about a rollout, over a group or over standalone Macs.
type RefreshSummary struct {
	Total     int `json:"total"`
	Remaining int `json:"remaining"`
	Tally
	TemplateID      string             `json:"templateId"`
	TemplateVersion int64              `json:"templateVersion,omitempty"`
	Ignored         []fleet.InstanceID `json:"ignoredInstanceIds,omitempty"`
	RolledBack      bool               `json:"rolledBack,omitempty"`
	// Skipped are left as they were, because their drains failed.
	Skipped []fleet.InstanceID `json:"skippedInstanceIds,omitempty"`
	// Stage is set while it runs, and Approval while it waits for one.
	Stage    string    `json:"stage,omitempty"`
	Approval *Approval `json:"awaitingApproval,omitempty"`
}

// An Approval is one that a rollout waits for.
type Approval struct {
	// Gate counts the canary and the checkpoints, from 1.
	Gate  int       `json:"gate"`
	Since time.Time `json:"since"`
}

// AwaitedApproval is nil unless the operation waits for one.
func (s Summary) AwaitedApproval() *Approval {
	if s.Refresh == nil {
		return nil
	}
	return s.Refresh.Approval
}

// HowToAnswer says how a person lets a rollout that waits for approval go on, or undoes it.
// Naming the gate keeps a second person's answer from approving the next one.
func (s Summary) HowToAnswer() (approve, undo advice.Text) {
	return advice.New("To go on: %s %s", advice.On(advice.Approve, s.ID), advice.Gate.To(s.Refresh.Approval.Gate)),
		advice.New("To undo it: %s %s", advice.On(advice.Cancel, s.ID), advice.Undo)
}

// Tally counts what a refresh has done.
type Tally struct {
	Swapped    int `json:"swapped"`
	Launched   int `json:"launched"`
	Terminated int `json:"terminated"`
	// Lost counts the new members that went before they came into service.
	Lost int `json:"lost,omitempty"`
}

// MovedMembers reports whether any member was launched or terminated.
func (t Tally) MovedMembers() bool { return t.Launched+t.Terminated > 0 }

func (t Tally) String() string {
	return fmt.Sprintf("%d swapped, %d launched, %d terminated", t.Swapped, t.Launched, t.Terminated)
}
