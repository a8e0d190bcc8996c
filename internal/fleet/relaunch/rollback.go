package relaunch

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// Earlier is what an instance was before its last change.
type Earlier struct {
	// Change is the operation that is to be undone.
	Change fleet.OperationID
	Image  fleet.ImageID
	Type   string
	Host   fleet.HostID
	// UserData is nil if that did not change.
	UserData *fleet.Secret
	// NewRoot is set if the change gave it another root. Root is the one from before, as it was read just now; zero if that has gone.
	NewRoot bool
	Root    fleet.Volume
}

// LastChange picks the change that a rollback of an instance undoes, from the relaunches that have ended, newest first.
func LastChange(instance fleet.Instance, ended []*Operation) (*Operation, *fleet.Error) {
	name := advice.New("%s %s", advice.On(advice.Relaunch, instance.ID), advice.Image.To("IMAGE"))
	nothing := func(format string, args ...any) *fleet.Error {
		return fleet.Errorf(fleet.NotFound, "%s has nothing to return to: %s.", instance.ID, fmt.Sprintf(format, args...))
	}
	for _, last := range ended {
		switch j := last.Job(); {
		case j == nil || j.Current != instance.ID || last.Kind != operation.KindRelaunch || last.Recovers():
		case last.Resumable():
			return nil, fleet.Errorf(fleet.Busy, "Operation %s on %s stopped short.", last.ID, instance.ID).Try("First finish it with: %s", advice.On(advice.Resume, last.ID))
		case !j.Changed, j.Strategy == fleet.Move && j.Want.Type == j.Old.Type && j.Cause == nil && !j.UserDataSet:
			// It left the disk and the type as they were.
		case j.Reverts != "" && j.Cause == nil && j.Healthy:
			return nil, nothing("operation %s has already undone its last change", last.ID).Try("To go to another image: %s", name)
		case j.Reverts != "":
			// It is an attempt at this same rollback.
		case j.Cause != nil && j.Healthy:
			return nil, nothing("its last change, operation %s, was rolled back already", last.ID).Try("To go to another image: %s", name)
		case j.Cause == nil && (instance.Image != j.Image() || instance.Type != j.Want.Type):
			return nil, fleet.Errorf(fleet.InvalidInput, "%s has changed since operation %s, the last on record here: it is now a %s on %s.", instance.ID, last.ID, instance.Type, instance.Image).Try("Name the image to return to: %s", name)
		default:
			return last, nil
		}
	}
	return nil, nothing("no finished change of it is on record here").Try("If it was changed on the other engine, choose that with %s. Otherwise name the image: %s", advice.Engine, name)
}

// Earlier is what the instance was before this operation. Its Root has only its id.
func (o *Operation) Earlier() Earlier {
	j := o.Job()
	earlier := Earlier{Change: o.ID, Image: j.Old.Image, Type: j.Old.Type, Host: j.Old.Placement.Host, NewRoot: j.Strategy != fleet.Move && !j.RootReturned, Root: fleet.Volume{ID: j.KeptRoot()}}
	if !bytes.Equal(j.Old.UserData, j.Want.UserData) {
		earlier.UserData = &j.Old.UserData
	}
	return earlier
}

// Asking is the operation as if it had asked for the earlier type and user data. The image is left to the survey.
func (e Earlier) Asking(op *Operation) *Operation {
	asking, part := *op, *op.Relaunch
	asking.Relaunch, part.Request.Type, part.UserData = &part, e.Type, e.UserData
	return &asking
}

// mayReturnTo reports whether the instance can be placed on a host that it has left.
func (s Survey) mayReturnTo(id fleet.HostID) bool {
	host, listed := s.Hosts.Find(id)
	return listed && s.Spec.Placement.ResourceGroup == "" && !host.InResourceGroup && (!s.ManagedOnly || host.Tags.Managed())
}

// rollBack returns the kept root where AWS allows it, else swaps to the earlier image, else replaces.
func (p *planner) rollBack(earlier Earlier) *fleet.Error {
	j, image, obstacle := p.job, p.survey.Image, p.earlierRootObstacle(earlier)
	j.Reverts = earlier.Change
	inPlace := earlier.Type == p.spec.Type && earlier.UserData == nil && p.spec.State == fleet.Running && len(p.ask.Request.All()) == 0 && (p.ask.Request.IsAuto() || p.ask.Request.Strategy == fleet.Swap)
	switch {
	case !earlier.NewRoot:
		return p.relaunch()
	case obstacle == "" && inPlace:
		return p.returnEarlierRoot(earlier)
	case image == nil || !image.Available():
		return fleet.Errorf(fleet.NotFound, "%s cannot go back to before operation %s: its image %s is gone, and %s.", p.spec.ID, earlier.Change, earlier.Image, cmp.Or(obstacle, "its kept root can only be swapped into a running Mac of the same type")).
			Try("Name another image: %s %s", advice.On(advice.Relaunch, p.spec.ID), advice.Image.To("IMAGE"))
	}
	if problem := p.relaunch(); problem != nil {
		return problem
	}
	if obstacle == "" && j.Strategy == fleet.Replace {
		// No launch takes an existing root, so it is swapped in afterwards. By then the successor may have taken a build.
		j.EarlierRoot, j.Swap = earlier.Root.ID, &job.RootSwap{Volume: earlier.Root.ID}
		j.Route = slices.Insert(j.Route, len(j.Route)-1, operation.PhaseDrain, operation.PhaseSwap, operation.PhaseHealth)
	} else if obstacle != "" {
		j.Warnings = append(j.Warnings, fmt.Sprintf("%s gets a new root from %s, and not the disk that it had: %s.", p.spec.ID, earlier.Image, obstacle))
	}
	return nil
}

func (p *planner) earlierRootObstacle(earlier Earlier) string {
	switch root := earlier.Root; {
	case root.ID == "" || root.Gone():
		return "its old root has been deleted"
	case !root.Free():
		return "its old root " + string(root.ID) + " is attached to an instance"
	case p.spec.RootVolume.Encrypted && !root.Encrypted:
		return "its old root " + string(root.ID) + " is not encrypted, and the present one is"
	}
	return ""
}

func (p *planner) returnEarlierRoot(earlier Earlier) *fleet.Error {
	j, image := p.job, p.survey.Image
	j.Strategy, j.Because, j.EarlierRoot, j.InitRate = fleet.Swap, "its old root "+string(earlier.Root.ID)+" was kept", earlier.Root.ID, 0
	j.OrItsImage = image != nil && fleet.SwapObstacle(p.spec.Instance, *image, p.survey.Firmware[p.spec.Placement.Host]) == ""
	if problem := cmp.Or(p.checkStrategy(), p.planSwap(difference{})); problem != nil {
		return problem
	}
	j.Want.Image, j.Swap, j.Rollbacks = earlier.Image, &job.RootSwap{Volume: earlier.Root.ID}, []job.RollbackMethod{job.ReturnRoot}
	j.MayReplace, j.Search.Reserved = false, nil
	return nil
}
