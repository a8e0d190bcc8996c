package relaunch

import (
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/job"
)

// A Choice is a strategy and the reason for it.
type Choice struct {
	Strategy fleet.Strategy
	Because  string
}

// A difference is what sets the wanted instance apart from the present one.
type difference struct {
	image, kind, userData, host bool
	// settings names those of a launch template that only a launch can give it.
	settings []string
}

func (d difference) none() bool { return !d.image && !d.host && d.rootOnly() }

// rootOnly reports whether the old root volume would undo it, but for the host.
func (d difference) rootOnly() bool { return !d.kind && !d.userData && len(d.settings) == 0 }

// chooseStrategy picks the quickest way to make a difference that AWS will accept.
func chooseStrategy(asked fleet.Strategy, d difference, survey Survey) (Choice, *fleet.Error) {
	id := survey.Spec.ID
	if len(d.settings) > 0 && (asked == fleet.Swap || asked == fleet.Move) {
		return Choice{}, fleet.Errorf(fleet.InvalidInput, "A %s cannot change the %s of %s.", asked, fleet.List(d.settings), id).Try("Use %s, or leave the choice to macwarden.", advice.Strategy.To(fleet.Replace))
	}
	switch asked {
	case fleet.Swap:
		if d.kind || d.host || d.userData {
			return Choice{}, fleet.Errorf(fleet.InvalidInput, "A swap changes only the image of %s, not its type, host or user data.", id).Try("Use %s, or leave the choice to macwarden.", advice.Strategy.To(fleet.Replace))
		}
		if reason := swapObstacle(survey, d.image); reason != "" {
			return Choice{}, fleet.Errorf(fleet.IncompatibleImage, "%s cannot be swapped: %s.", id, reason).Try("Or use %s.", advice.Strategy.To(fleet.Replace))
		}
	case fleet.Move:
		if d.image {
			return Choice{}, fleet.Errorf(fleet.InvalidInput, "A move keeps the disks of %s, so it cannot change the image.", id).Try("Use %s, or leave the choice to macwarden.", advice.Strategy.To(fleet.Replace))
		}
	case fleet.Replace, fleet.Surge:
	default:
		return autoStrategy(d, survey), nil
	}
	return Choice{Strategy: asked, Because: "it was asked for"}, nil
}

func autoStrategy(d difference, survey Survey) Choice {
	switch {
	case d.userData:
		return Choice{fleet.Replace, "new user data runs only on a new instance"}
	case len(d.settings) > 0:
		return Choice{fleet.Replace, "only a new instance gets the template's " + fleet.List(d.settings)}
	case d.image && d.kind:
		return Choice{fleet.Replace, "both the image and the type change"}
	case d.image && d.host:
		return Choice{fleet.Replace, "both the image and the host change"}
	case d.kind:
		return Choice{fleet.Move, "only the type changes"}
	case d.host:
		return Choice{fleet.Move, "only the host changes"}
	}
	if reason := swapObstacle(survey, d.image); reason != "" {
		return Choice{fleet.Replace, "a swap is ruled out: " + reason}
	}
	if d.image {
		return Choice{fleet.Swap, "only the image changes"}
	}
	return Choice{fleet.Swap, "nothing changes, so the root volume is reset"}
}

// swapObstacle says why AWS would refuse a swap, and what would allow it.
func swapObstacle(survey Survey, newImage bool) string {
	spec := survey.Spec
	if spec.State != fleet.Running {
		return fmt.Sprintf("the instance is %s, and only a running one can be swapped; start it first", spec.State)
	}
	if !newImage && !survey.Swapped {
		// A reset to the launch state is exempt from the rules on images (S2).
		return ""
	}
	if survey.Image == nil {
		return "its image no longer exists, and its launch state is that of an earlier one; name an image"
	}
	return fleet.SwapObstacle(spec.Instance, *survey.Image, survey.Firmware[spec.Placement.Host])
}

// rollbackMethods lists the ways to undo a change, best first.
func rollbackMethods(strategy fleet.Strategy, d difference, survey Survey) []job.RollbackMethod {
	spec, old := survey.Spec, survey.OldImage
	switch strategy {
	case fleet.Surge:
		return []job.RollbackMethod{job.DiscardSuccessor}
	case fleet.Move:
		if d.kind || d.host || d.userData {
			return []job.RollbackMethod{job.MoveBack}
		}
		return nil
	}
	launchable := old != nil && old.Available()
	// A swap restores the root and nothing else, so it is the last resort when more has changed.
	rootOnly := d.rootOnly()
	// Neither the old root nor the old image goes into an instance with other product codes.
	sameProduct := !d.image || slices.Equal(survey.Image.Billing.ProductCodes, spec.Billing.ProductCodes)
	var ways []job.RollbackMethod
	if sameProduct && (rootOnly || !launchable && slices.Contains(survey.Type.Architectures, spec.Architecture)) {
		ways = append(ways, job.ReturnRoot)
	}
	if !launchable {
		return ways
	}
	if sameProduct && rootOnly && d.image && fleet.SwapObstacle(spec.Instance, *old, nil) == "" {
		ways = append(ways, job.SwapBack)
	}
	if (d.image || !rootOnly || d.host) && !spec.Spot {
		ways = append(ways, job.ReplaceBack)
	}
	return ways
}
