package job

import (
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/action"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// A RollbackMethod is a way to undo a change.
type RollbackMethod string

// The rollback methods.
const (
	// DiscardSuccessor terminates the new instance of a surge.
	DiscardSuccessor RollbackMethod = "discard"
	// ReturnRoot swaps the kept root volume back in.
	ReturnRoot RollbackMethod = "root"
	// SwapBack swaps to the old image.
	SwapBack RollbackMethod = "swap"
	// MoveBack returns to the old type and host.
	MoveBack RollbackMethod = "move"
	// ReplaceBack launches the old image anew.
	ReplaceBack RollbackMethod = "replace"
)

// rollBack takes the best way back that is left.
func (r *reconciler) rollBack() action.Decision {
	instance, _ := r.current()
	for len(r.Rollbacks) > 0 {
		way := r.Rollbacks[0]
		r.Rollbacks = r.Rollbacks[1:]
		inPlace := way == ReturnRoot || way == SwapBack
		if inPlace && instance.State != fleet.Running || way == ReturnRoot && r.Old.Root.Volume == "" {
			continue
		}
		if way != DiscardSuccessor {
			r.Want = r.Back
			r.Search.succeed()
		}
		r.say("Rolling back: %s.", r.describeMethod(way))
		switch way {
		case DiscardSuccessor:
			r.Leaving, r.Current = r.Current, r.Old.ID
			return r.reroute(operation.PhaseTerminate, operation.PhaseTidy)
		case ReturnRoot:
			r.Swap = &RootSwap{Volume: r.Old.Root.Volume}
		case SwapBack:
			r.Swap = &RootSwap{Image: r.Back.Image}
		case MoveBack:
			return r.reroute(RouteOf(fleet.Move)[1:]...)
		case ReplaceBack:
			r.Leaving, r.Swap = r.Current, nil
			return r.reroute(RouteOf(fleet.Replace)[1:]...)
		}
		return r.reroute(RouteOf(fleet.Swap)[1:]...)
	}
	r.Declined = r.Member
	return r.reroute(operation.PhaseTidy)
}

func (j *Job) describeMethod(way RollbackMethod) string {
	switch way {
	case DiscardSuccessor:
		return "the new instance is terminated, and the old one stays"
	case ReturnRoot:
		return "the old root volume is swapped back in"
	case SwapBack:
		return "the root volume is swapped to " + string(j.Back.Image)
	case MoveBack:
		return "the instance is moved back to a " + j.Back.Type
	default:
		return "a new instance is launched from " + string(j.Back.Image)
	}
}

// DescribeRollback words how a failure would be undone; it is empty if it could not be.
func (j *Job) DescribeRollback() string {
	if len(j.Rollbacks) == 0 {
		return ""
	}
	text := j.describeMethod(j.Rollbacks[0])
	if rest := j.Rollbacks[1:]; len(rest) > 0 {
		text += "; if AWS refuses that, " + j.describeMethod(rest[0])
	} else if slices.Contains(j.Rollbacks, ReturnRoot) {
		text += "; if AWS refuses that, there is no other way back"
	}
	return text
}

// mayTurnBack reports whether a rollback can begin: the instance is running again, or is yet to be given a host.
func (r *reconciler) mayTurnBack() bool {
	instance, _ := r.current()
	relaunches := slices.Contains(r.Rollbacks, ReplaceBack) || slices.Contains(r.Rollbacks, MoveBack)
	return r.Cause == nil && len(r.Rollbacks) > 0 &&
		(r.Phase() == operation.PhaseHealth && instance.State == fleet.Running || r.Phase() == operation.PhaseFindHost && relaunches)
}

func (r *reconciler) turnBack(reason *fleet.Error) action.Decision {
	if r.Phase() == operation.PhaseFindHost {
		r.ReuseRoot = slices.Contains(r.Rollbacks, ReturnRoot)
		r.Rollbacks = slices.DeleteFunc(r.Rollbacks, func(way RollbackMethod) bool { return way == ReturnRoot || way == SwapBack })
	}
	r.Cause = reason
	return r.reroute(operation.PhaseRollBack)
}
