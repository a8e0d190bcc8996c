package relaunch

import (
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// diskMacOS is the version on the instance's present root. One that was updated in place says so in a tag,
// which a later swap may have outdated.
func (s Survey) diskMacOS() string {
	if s.OldImage == nil {
		return s.Spec.Tags[fleet.TagMacOS]
	}
	return fleet.NewestVersion([]string{s.OldImage.MacOS(), s.Spec.Tags[fleet.TagMacOS]})
}

// checkHardware refuses a change after which the Mac could not boot.
func (p *planner) checkHardware(d difference) *fleet.Error {
	wanted := p.job.Want.Type
	if p.job.Strategy != fleet.Move {
		return p.survey.Image.CheckHardware(wanted)
	}
	if macOS := p.survey.diskMacOS(); d.kind && fleet.TooOldFor(wanted, macOS) {
		return fleet.Errorf(fleet.IncompatibleImage, "The disk of %s has macOS %s, but a %s boots only %s or later.", p.spec.ID, macOS, wanted, fleet.OldestMacOS[fleet.Family(wanted)]).Try("Name a newer image with %s.", advice.Image).
			Then("If you have updated macOS on that disk, tag the instance %s=VERSION.", fleet.TagMacOS)
	}
	return nil
}

// CheckTarget refuses an instance that an operation of this kind cannot work on.
// It comes before the survey, which cannot read much of such an instance.
func CheckTarget(op *Operation, instance fleet.Instance, managedOnly bool) *fleet.Error {
	id := instance.ID
	switch holder := instance.Tags.Operation(); {
	case instance.State.Ending():
		return fleet.Errorf(fleet.NotFound, "%s is %s, and what it had can no longer be read.", id, instance.State).Try("If macwarden terminated it, find the operation with: %s", advice.List)
	case holder != "" && holder != op.ID:
		return fleet.BusyElsewhere(string(id), holder).
			Then("If that is no longer possible, remove the tag with: aws ec2 delete-tags --resources %s --tags Key=%s", id, fleet.TagOperation).
			Then("DeleteOnTermination may then be left off on its volumes and interfaces. %s", leftSwitchedOff(instance.Placement))
	case managedOnly && !instance.Tags.Managed():
		return fleet.Errorf(fleet.NotManaged, "%s lacks the tag %s=true, so the deployed stack may not change it.", id, fleet.TagManaged).Try("Use %s, or hand it to the stack with: %s", advice.Engine.To("local"), advice.On(advice.Adopt, id))
	case instance.Group() != "" && !op.Routine():
		return fleet.Errorf(fleet.InvalidInput, "%s belongs to the Auto Scaling group %q, which would replace it if it stopped.", id, instance.Group()).Try("Use: %s", advice.On(advice.Refresh, instance.Group()))
	case instance.Root.Volume == "":
		return fleet.Errorf(fleet.InvalidInput, "%s has no EBS root volume, so it can be neither stopped nor swapped, nor its disk kept.", id)
	}
	return nil
}

func leftSwitchedOff(p fleet.Placement) string {
	if p.ResourceGroup == "" {
		return "Nothing else needs putting back."
	}
	return "Also check auto-allocate-host and auto-release-host of " + p.ResourceGroup + ", which may have been left switched off."
}

func (p *planner) checkImage(d difference) *fleet.Error {
	image, kind := p.survey.Image, p.survey.Type
	switch {
	case d.image && !image.Available():
		return fleet.Errorf(fleet.IncompatibleImage, "%s is %s, not available. Wait for it, or name another image.", image.ID, image.State)
	case d.image && !slices.Contains(kind.Architectures, image.Architecture):
		return fleet.Errorf(fleet.IncompatibleImage, "%s is for %s, but a %s runs %s. Name an image for that architecture.", image.ID, image.Architecture, kind.Name, fleet.List(kind.Architectures))
	case !d.image && !slices.Contains(kind.Architectures, p.spec.Architecture):
		return fleet.Errorf(fleet.IncompatibleImage, "The disk of %s is for %s, but a %s runs %s.", p.spec.ID, p.spec.Architecture, kind.Name, fleet.List(kind.Architectures)).Try("Name an image for that architecture with %s.", advice.Image)
	}
	return nil
}

func (p *planner) checkStrategy() *fleet.Error {
	spec, strategy, image := p.spec, p.job.Strategy, p.survey.Image
	launches := strategy == fleet.Replace || strategy == fleet.Surge
	switch {
	// A swap ignores both protections (S5), and stop protection forbids a termination too.
	case p.ask.Saved == nil && spec.NoTermination && strategy != fleet.Move:
		return fleet.ProtectedFrom("termination", p.spec.ID)
	case p.ask.Saved == nil && spec.NoStop && (strategy != fleet.Move || spec.State.Up()):
		return fleet.ProtectedFrom("stop", p.spec.ID)
	case spec.Spot && strategy != fleet.Swap:
		return fleet.Errorf(fleet.InvalidInput, "%s is a Spot Instance, which macwarden can only swap.", spec.ID)
	case launches && (image == nil || !image.Available()):
		return fleet.Errorf(fleet.IncompatibleImage, "%s, the image of %s, can no longer be launched.", spec.Image, spec.ID).Try("Name another with %s.", advice.Image)
	case strategy == fleet.Surge && len(spec.Data) > 0 && !p.ask.Request.Force:
		return fleet.Errorf(fleet.InvalidInput, "%s has %s, which a surge cannot hand over while both instances run.",
			spec.ID, fleet.Count(len(spec.Data), "data volume")).Try("Use %s to keep them attached, or %s to keep them detached.", advice.Strategy.To(fleet.Replace), advice.Force)
	}
	return nil
}
