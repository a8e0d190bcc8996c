package plan

import (
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
	"github.com/macwarden/macwarden/internal/fleet/rollout/standalone"
)

// jobOf is nil but for a relaunch that got past its checks.
func jobOf(op operation.Operation) *job.Job {
	if op, isRelaunch := op.(*relaunch.Operation); isRelaunch {
		return op.Job()
	}
	return nil
}

// refreshOf is nil but for a refresh.
func refreshOf(op operation.Operation) *asg.Refresh {
	if op, isRefresh := op.(*asg.Operation); isRefresh {
		return op.Refresh
	}
	return nil
}

// rolloutOf is nil but for a rollout over standalone Macs.
func rolloutOf(op operation.Operation) *standalone.Rollout {
	if op, isRollout := op.(*standalone.Operation); isRollout {
		return op.Standalone
	}
	return nil
}

// policyOf is nil for a relaunch.
func policyOf(op operation.Operation) *rollout.Policy {
	switch op := op.(type) {
	case *asg.Operation:
		return &op.Refresh.Request.Policy
	case *standalone.Operation:
		return &op.Standalone.Request.Policy
	}
	return nil
}

func changeOf(op operation.Operation) *fleet.Change {
	if op, isRelaunch := op.(*relaunch.Operation); isRelaunch {
		return &op.Relaunch.Request.Change
	}
	return &policyOf(op).Change
}

// CanRehearse reports whether a draft can be planned on a copy of the account. A rollback cannot: the copy has no past.
func CanRehearse(draft operation.Operation) bool {
	if op, isRelaunch := draft.(*relaunch.Operation); isRelaunch {
		return op.Kind == operation.KindRelaunch && !op.Relaunch.Request.Rollback
	}
	return !policyOf(draft).Rollback
}
