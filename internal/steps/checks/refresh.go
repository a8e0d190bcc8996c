package checks

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
)

// nativeGrace is how long a cancelled native refresh may go on showing as under way.
const nativeGrace = 2 * time.Minute

// Refresh runs every check of a refresh, and changes nothing.
func (c *Checker) Refresh(ctx context.Context, op *asg.Operation) (*asg.Refresh, error) {
	request := op.Refresh.Request
	group, err := c.Group(ctx, request.Group)
	if err != nil {
		return nil, err
	}
	if problem := asg.CheckGroup(op, group, c.Allow.ManagedOnly()); problem != nil {
		return nil, problem
	}
	if err := c.checkRivals(ctx, op); err != nil {
		return nil, err
	}
	if request.Restore {
		return c.planRestore(ctx, op, group)
	}
	if request.Rollback {
		return c.planRollback(ctx, op, group)
	}
	target, err := c.Setup(ctx, request, op.Refresh.Takeover.Applied(group))
	if err != nil {
		return nil, err
	}
	survey, err := c.SurveyGroup(ctx, op, group, target)
	if err != nil {
		return nil, err
	}
	if survey.Images[target.Image] == nil {
		return nil, c.noSuchImage(target.Image)
	}
	return c.planRefresh(ctx, op, target, survey)
}

func (c *Checker) planRefresh(ctx context.Context, op *asg.Operation, target fleet.Setup, survey asg.Survey) (*asg.Refresh, error) {
	refresh, problem := asg.Plan(op, target, survey, c.Clock.Now())
	if problem == nil && !refresh.Idle() {
		if err := c.Allow.Template(ctx, target.Source.Template); err != nil {
			return nil, err
		}
		problem = c.allowRefresh(refresh, survey)
	}
	if problem != nil {
		return nil, problem
	}
	refresh.NotePreview(survey)
	stores := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(refresh.Todo)) {
		kind := survey.Instances[id].Type
		if err := readEach(ctx, stores, []string{kind}, c.Cloud.HasInstanceStore); err != nil {
			return nil, err
		}
		refresh.InstanceStore = refresh.InstanceStore || stores[kind]
	}
	return refresh, c.checkNamed(ctx, op, refresh, survey)
}

// checkNamed honours the termination protection of members that a person has
// named. For a whole group it counts no more than it does with Auto Scaling.
func (c *Checker) checkNamed(ctx context.Context, op *asg.Operation, refresh *asg.Refresh, survey asg.Survey) error {
	if op.Trigger != "" || refresh.Idle() {
		return nil
	}
	for _, id := range op.Refresh.Request.Instances {
		spec, err := c.Cloud.Spec(ctx, survey.Instances[id])
		if err != nil {
			return err
		}
		if spec.NoTermination {
			return fleet.ProtectedFrom("termination", id)
		}
	}
	return nil
}

// checkRivals refuses a refresh while a native one runs, or an alarm of its own fires.
func (c *Checker) checkRivals(ctx context.Context, op *asg.Operation) error {
	request := op.Refresh.Request
	native, err := c.Cloud.NativeRefresh(ctx, request.Group)
	if refusal, refused := cloud.AsRefusal(err); err != nil && (!refused || refusal.Kind == fleet.Forbidden) {
		return err
	}
	switch {
	case op.Refresh.TakesOver(native):
	case native != nil && op.Trigger != "" && c.Clock.Now().Sub(op.Started) < nativeGrace:
		return fmt.Errorf("the native refresh %s has yet to end", native.ID)
	case native != nil:
		return fleet.Errorf(fleet.Busy, "The group %q is busy with the native instance refresh %s. Cancel that with: aws autoscaling cancel-instance-refresh --auto-scaling-group-name %s",
			request.Group, native.ID, fleet.ShellWord(request.Group))
	}
	return c.checkAlarms(ctx, request.Alarms)
}

func (c *Checker) checkAlarms(ctx context.Context, names []string) error {
	firing, err := c.Cloud.Alarms(ctx, names)
	for _, name := range names {
		switch fires, exists := firing[name]; {
		case err != nil:
		case !exists:
			return fleet.Errorf(fleet.NotFound, "There is no alarm %q in %s.", name, c.Cloud.Region)
		case fires:
			return fleet.Errorf(fleet.Unhealthy, "The alarm %q is firing already, and would roll the refresh back at once.", name)
		}
	}
	return err
}

// Setup fixes what a request asks for: a numbered version, and an image id.
func (c *Checker) Setup(ctx context.Context, request asg.Request, group fleet.Group) (fleet.Setup, error) {
	ref := fleet.TemplateRef{ID: cmp.Or(request.TemplateID, group.Template.ID), Version: cmp.Or(request.TemplateVersion, group.Template.Version)}
	source, err := c.Cloud.TemplateVersion(ctx, ref)
	switch {
	case err != nil:
		return fleet.Setup{}, err
	case source.Number == 0:
		return fleet.Setup{}, fleet.Errorf(fleet.NotFound, "The launch template %s has no version %s.", ref.ID, ref.Version)
	case source.AnyType && request.Type != "":
		return fleet.Setup{}, fleet.Errorf(fleet.InvalidInput, "The group %q takes its types from the instance requirements of %s.", group.Name, ref.ID).Try("Change them there, and refresh without %s.", advice.Type)
	case source.Image == "" && request.Image == "" && group.Image() == "":
		return fleet.Setup{}, fleet.Errorf(fleet.InvalidInput, "Version %d of %s names no image.", source.Number, ref.ID).Try("Name one with %s.", advice.Image)
	}
	image, err := c.resolveImage(ctx, cmp.Or(request.Image, string(group.Image()), source.Image))
	return asg.TargetOf(request, group, source, image), err
}

func (c *Checker) allowRefresh(refresh *asg.Refresh, survey asg.Survey) *fleet.Error {
	target := refresh.Target
	problem := cmp.Or(fleet.DocumentsOf(survey.Group.Tags).Check(), c.Allow.Image(survey.Images[target.Image]), c.Allow.Documents(fleet.DocumentsOf(survey.Group.Tags)),
		c.Allow.ResourceGroup(target.Source.Placement.ResourceGroup, refresh.MovesHosts()))
	for _, id := range slices.Sorted(maps.Keys(refresh.Todo)) {
		problem = cmp.Or(problem, refresh.Todo[id].Documents.Check(), c.Allow.Documents(refresh.Todo[id].Documents))
		if c.Allow.ManagedOnly() && problem == nil && !survey.Instances[id].Tags.Managed() {
			return fleet.Errorf(fleet.NotManaged, "%s, a member of %q, lacks the tag %s=true, so the deployed stack may not change it. Tag the members, and let the group's tag propagate at launch.", id, survey.Group.Name, fleet.TagManaged)
		}
	}
	return problem
}

// SurveyGroup reads all that is needed to aim the members of a group at a setup.
func (c *Checker) SurveyGroup(ctx context.Context, op *asg.Operation, group fleet.Group, aim fleet.Setup) (survey asg.Survey, err error) {
	survey = asg.Survey{Group: group, Versions: map[fleet.TemplateRef]fleet.TemplateVersion{}, Images: map[fleet.ImageID]*fleet.Image{}}
	ids, refs := group.MemberIDs(), []fleet.TemplateRef{group.Template}
	if survey.Instances, err = c.Cloud.Instances(ctx, ids...); err != nil {
		return survey, err
	}
	if survey.Health, err = c.Cloud.Health(ctx, ids...); err != nil {
		return survey, err
	}
	roots, images := []fleet.VolumeID{}, []fleet.ImageID{aim.Image}
	for _, member := range group.Members {
		if instance, listed := survey.Instances[member.ID]; listed && member.Present() {
			refs, roots, images = append(refs, member.Template), append(roots, instance.Root.Volume), append(images, instance.Image)
		}
	}
	if survey.Roots, err = c.Cloud.Volumes(ctx, roots...); err != nil {
		return survey, err
	}
	if err := readEach(ctx, survey.Versions, refs, c.Cloud.TemplateVersion); err != nil {
		return survey, err
	}
	if err := readEach(ctx, survey.Images, images, c.Cloud.Image); err != nil {
		return survey, err
	}
	if aim.Type != "" {
		if survey.Type, err = c.Cloud.Type(ctx, aim.Type); err != nil {
			return survey, err
		}
	}
	if !aim.OnHost() {
		return survey, nil
	}
	return survey, c.surveyGroupHosts(ctx, op, aim, &survey)
}

// readEach fills a map, reading each key once.
func readEach[Key comparable, Value any](ctx context.Context, into map[Key]Value, keys []Key, read func(context.Context, Key) (Value, error)) (err error) {
	for _, key := range keys {
		if _, done := into[key]; !done && err == nil {
			into[key], err = read(ctx, key)
		}
	}
	return err
}

func (c *Checker) surveyGroupHosts(ctx context.Context, op *asg.Operation, aim fleet.Setup, survey *asg.Survey) (err error) {
	if survey.Hosts, err = c.Watcher.View(ctx, op.Timing.Settle.D()); err != nil {
		return err
	}
	if survey.Firmware, err = c.firmware(ctx, survey.Images[aim.Image], aim.Type); err != nil {
		return err
	}
	if name := aim.Source.Placement.ResourceGroup; name != "" {
		if survey.ResourceGroup, err = c.Cloud.ResourceGroup(ctx, name); err != nil {
			return err
		}
		if survey.Members, err = c.Cloud.ResourceGroupHosts(ctx, name); err != nil {
			return err
		}
		if !survey.ResourceGroup.Accepts(aim.Source.Licences) && survey.Images[aim.Image] != nil {
			if survey.ImageLicences, err = c.Cloud.ImageLicences(ctx, aim.Image); err != nil {
				return err
			}
		}
	}
	var strangers []fleet.InstanceID
	for _, host := range aim.Hosts(survey.Group, survey.Members).Among(survey.Hosts, op.ID) {
		strangers = append(strangers, slices.DeleteFunc(slices.Clone(host.Instances), func(id fleet.InstanceID) bool { return survey.Instances[id].ID != "" })...)
	}
	survey.Occupants, err = c.Cloud.States(ctx, strangers)
	return err
}
