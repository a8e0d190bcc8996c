package action

import (
	"strings"

	"github.com/macwarden/macwarden/internal/fleet"
)

// Invalidates reports whether a dry run's refusal is about a launch or swap
// itself, rather than about the present state, which the work is yet to change.
func Invalidates(r *fleet.Refusal, action Action) bool {
	// "Unsupported" is about one zone, and a successor takes over what is in use.
	passing := r.Code == "Unsupported" || strings.Contains(r.Message, " in use")
	switch action := action.(type) {
	case ReplaceRoot:
		return r.Kind == fleet.Rejected && !passing
	case RunInstance:
		return (r.Kind == fleet.Rejected || r.Kind == fleet.Missing || r.Kind == fleet.KeyGone && action.Build.Spec != nil) && !passing
	case TryTemplate: // A relaunch can do without a deleted key pair, but a template cannot.
		return (r.Kind == fleet.Rejected || r.Kind == fleet.Missing || r.Kind == fleet.KeyGone) && !passing
	}
	return false
}

// DryRunFailure is the error for a refusal that Invalidates an action. It is nil
// for a swap that may fall back on a replace, which has a dry run of its own (S6).
func DryRunFailure(r *fleet.Refusal, action Action, target string, mayReplace bool) *fleet.Error {
	_, swap := action.(ReplaceRoot)
	aboutTheImage := r.Code == "AuthFailure" || strings.HasPrefix(r.Code, "InvalidAMI") || r.Code == "InvalidBlockDeviceMapping"
	code, remedy := fleet.InvalidInput, "Correct that, and try again."
	switch {
	case aboutTheImage:
		code, remedy = fleet.IncompatibleImage, "Correct that, or name another image."
	case swap && mayReplace:
		return nil
	case swap:
		code, remedy = fleet.IncompatibleImage, "Correct that, or use another strategy."
	}
	return fleet.Errorf(code, "A dry run shows that the work on %s would fail: %s.", target, r).Try("%s", remedy)
}
