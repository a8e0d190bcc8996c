package asg

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/fleet/rollout"
)

// inventoryOf leaves out the members that are known to have gone, which a read may still show (I3).
func inventoryOf(group fleet.Group, instances map[fleet.InstanceID]fleet.Instance, gone []fleet.InstanceID) (inventory rollout.Inventory) {
	for _, member := range group.Members {
		instance, listed := instances[member.ID]
		if !member.Present() || !listed || instance.State.Ending() || slices.Contains(gone, member.ID) {
			continue
		}
		if i := inventory.Index(rollout.MemberCount{Image: instance.Image, Type: instance.Type}); i >= 0 {
			inventory[i].Members++
		} else {
			inventory = append(inventory, rollout.MemberCount{Image: instance.Image, Type: instance.Type, Members: 1})
		}
	}
	slices.SortStableFunc(inventory, func(a, b rollout.MemberCount) int { return b.Members - a.Members })
	return inventory
}

// An Ending is a group as it was read at the end of a refresh.
type Ending struct {
	Inventory rollout.Inventory `json:"census,omitempty"`
	InService int               `json:"inService"`
	// Image is what the group would launch now, and Types are those of its mixed instances policy.
	Image fleet.ImageID `json:"image"`
	Types []string      `json:"types,omitempty"`
}

// EndsWell reports whether nothing has stopped the refresh.
func (o *Operation) EndsWell() bool { return o.Refresh.Cause == nil && o.WindDown == nil }

// EndingReadable is when reads are sure to show all that the refresh has done (I3). One
// that ends well need not wait for that: it has seen each member come into service.
func (o *Operation) EndingReadable() time.Time {
	if o.EndsWell() && len(o.Refresh.FailedHosts) == 0 {
		return time.Time{}
	}
	return o.Refresh.Marks[markGivenBack].Add(fleet.StaleFor)
}

// NoteEnding keeps what the account shows. launches is the image that the group would launch.
func (r *Refresh) NoteEnding(group fleet.Group, instances map[fleet.InstanceID]fleet.Instance, health map[fleet.InstanceID]fleet.Health, launches fleet.ImageID) {
	r.Ending = &Ending{Inventory: inventoryOf(group, instances, r.JustLeft), Image: launches, Types: group.Types}
	for _, member := range group.Members {
		if member.InService() && health[member.ID] == fleet.Passing && !slices.Contains(r.LeftDrained, member.ID) {
			r.Ending.InService++
		}
	}
}

// rolledBack reports whether no member runs anything but what members ran before.
func (r *Refresh) rolledBack() bool {
	undone := r.Reversed && !r.Request.NoRollback && r.Failure == nil && len(r.Todo) == 0
	if r.Ending == nil || r.Before == nil {
		return undone
	}
	return undone && r.Ending.Inventory.All(func(b rollout.MemberCount) bool { return r.Before.Index(b) >= 0 })
}

// standing says where the refresh has left the group.
func (r *Refresh) standing(op *Operation) (text advice.Text) {
	switch group := fmt.Sprintf("The group %q", r.Request.Group); {
	case r.Superseded:
	case !r.Overrides.Active && op.EndsWell() && r.Request.Restore:
		text = advice.New("%s has nothing to get back.", group)
	case !r.Overrides.Active && op.EndsWell() && len(r.Ignored) == 0:
		text = advice.New("%s is up to date, on %s.", group, r.Target.Image)
	case r.unchanged():
		text = advice.New(fleet.NothingChanged)
	case !r.Overrides.Active:
		text = advice.New("%s was not changed.", group)
	case r.Ending == nil && op.EndsWell():
		text = advice.New("%s launches %s: %s.", group, r.Target.Image, r.Tally)
	case r.Ending == nil:
		text = advice.New("%s could not be read at the end. See where it stands with: %s", group, advice.Status)
	default:
		text = advice.Lines(advice.New("%s", r.state(op, group)), r.shortage(op), r.nextStep(op))
	}
	if op.EndsWell() {
		return text
	}
	return advice.Lines(text, advice.New("%s", capacity.BillFor(r.Supply.Bought)))
}

func (r *Refresh) unchanged() bool {
	return !r.Superseded && !r.Overrides.Active && len(r.Supply.Bought) == 0
}

func (r *Refresh) state(op *Operation, group string) string {
	end, target := r.Ending, r.Target
	onTarget := end.Inventory.All(func(b rollout.MemberCount) bool {
		return b.Image == target.Image && b.Type == cmp.Or(target.Type, b.Type)
	})
	mixed := fmt.Sprintf("%s launches %s, and has %s", group, end.Image, end.Inventory)
	switch {
	case r.Request.Restore && op.EndsWell() && !op.OwesSize():
		return fmt.Sprintf("%s has its own size and settings back. It launches %s, and has %s.", group, end.Image, end.Inventory)
	case op.EndsWell() && onTarget && end.Image == target.Image && target.Type != "":
		return fmt.Sprintf("%s is on %s as %s: %s.", group, target.Image, target.Type, r.Tally)
	case op.EndsWell():
		return fmt.Sprintf("%s: %s.", mixed, r.Tally)
	case r.rolledBack() && end.Image == r.Back.Image && end.Inventory.All(func(b rollout.MemberCount) bool { return b.Image == r.Back.Image }):
		return fmt.Sprintf("Rolled back: the group %q is on %s again.", r.Request.Group, r.Back.Image)
	}
	return mixed + "."
}

func (r *Refresh) shortage(op *Operation) (text advice.Text) {
	owner, set := r.Overrides.Owner, r.Overrides.Set
	if r.Ending.InService < owner.Desired && (!op.EndsWell() || len(r.FailedHosts) > 0 || op.OwesSize()) {
		text = advice.New("It is short, with %d in service of the %d that it wants.", r.Ending.InService, owner.Desired)
		if len(r.FailedHosts) > 0 {
			text = advice.New("%s %s failed. Give the group another host with %s, or lower its size.", text, fleet.List(r.FailedHosts), advice.AllocateHosts)
		}
	}
	if op.OwesSize() {
		text = advice.Lines(text, advice.New("Its min and desired size are left at %d and %d, and its tags keep its own, %d and %d. Once it has the hosts, give those back with: %s",
			set.Min, set.Desired, owner.Min, owner.Desired, advice.On(advice.Restore, r.Request.Group)))
	}
	return text
}

// nextStep is what to do next, where there is anything.
func (r *Refresh) nextStep(op *Operation) advice.Text {
	end, refresh := r.Ending, advice.On(advice.Refresh, r.Request.Group)
	imageFailed := r.Cause != nil && (r.Cause.Code == fleet.Unhealthy || r.Cause.Code == fleet.IncompatibleImage)
	switch rollsBack := r.Reversed && !r.Request.NoRollback; {
	case r.Request.Restore:
	case !rollsBack && r.Contained && len(r.Changed) > 0:
		return advice.New("To change the canary back too: %s", advice.On(advice.RollBack, r.Request.Group))
	case rollsBack && len(end.Types) > 0 && !slices.Contains(end.Types, r.Back.Type):
		return advice.New("Its mixed instances policy launches %s, and that is not macwarden's to change. To return to %s, change the policy back and run: %s", fleet.List(end.Types), r.Back.Type, refresh)
	case imageFailed && !rollsBack && end.Image == r.Target.Image:
		why := ""
		if r.Back == nil {
			why = "It was not rolled back, since its old image can no longer be launched. "
		}
		return advice.New("%sNew members get what has just failed. Give it an image that works with: %s %s", why, refresh, advice.Image.To("IMAGE"))
	case rollsBack && end.Image == r.Back.Image && end.Inventory.Index(rollout.MemberCount{Image: r.Target.Image, Type: r.Target.Type}) >= 0 && !r.rolledBack():
		return advice.New("To finish the rollback: %s", refresh)
	case !rollsBack && end.Image == r.Target.Image && slices.ContainsFunc(slices.Collect(maps.Values(r.Todo)), func(o Outdated) bool { return !o.Urgent || !op.EndsWell() }):
		if len(r.FailedHosts) > 0 {
			return advice.New("Once it has another, change the rest with: %s", refresh)
		}
		return advice.New("To change the rest: %s", refresh)
	}
	return nil
}

func (r *Refresh) result(op *Operation) *fleet.Error {
	reason := cmp.Or(r.Cause, op.WindDown)
	if reason == nil {
		return nil
	}
	if r.Failure != nil {
		reason = reason.Then("Undoing it did not finish: %s", r.Failure)
	}
	if r.unchanged() {
		return reason.AndUnchanged()
	}
	return reason.Then("%s", r.standing(op))
}
