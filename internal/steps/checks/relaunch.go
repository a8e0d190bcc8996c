package checks

import (
	"cmp"
	"context"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
)

// Relaunch runs every check of an operation on one instance, and changes nothing.
// With dryRun it also asks EC2 whether the present caller may make the calls.
func (c *Checker) Relaunch(ctx context.Context, op *relaunch.Operation, dryRun bool) (*job.Job, error) {
	var survey relaunch.Survey
	var err error
	if declared := op.Relaunch.Declared; declared != nil && op.Kind != operation.KindStart {
		if survey.Template, err = c.Template(ctx, declared.Template); err != nil {
			return nil, err
		}
		if op, err = askingForTemplate(op, survey.Template.Version); err != nil {
			return nil, err
		}
	}
	if op.Kind == operation.KindLaunch {
		survey.Spec, err = c.firstSpec(ctx, *op.Relaunch.Declared, survey.Template)
	} else {
		survey.Spec, err = c.spec(ctx, op)
	}
	if err != nil {
		return nil, err
	}
	if op.Relaunch.Request.Rollback {
		if survey.Earlier, err = c.earlier(ctx, op, survey.Spec.Instance); err != nil {
			return nil, err
		}
		op = survey.Earlier.Asking(op)
	}
	if survey, err = c.survey(ctx, op, survey); err != nil {
		return nil, err
	}
	job, problem := relaunch.Plan(op, survey, c.Clock.Now())
	if problem != nil {
		return nil, problem
	}
	if job.Done() {
		return job, nil
	}
	if job.Want.Spec != nil {
		if err := c.Allow.Template(ctx, survey.Template.Version.Template); err != nil {
			return nil, err
		}
	}
	if (job.Strategy != fleet.Move && job.Strategy != "" || op.Kind == operation.KindLaunch) && survey.Image != nil {
		if problem := c.Allow.Image(survey.Image); problem != nil {
			return nil, problem
		}
	}
	if problem := cmp.Or(job.Documents.Check(), c.Allow.Documents(job.Documents), c.Allow.ResourceGroup(job.Old.Placement.ResourceGroup, job.MovesHosts())); problem != nil {
		return nil, problem
	}
	if !dryRun {
		return job, nil
	}
	if err := c.DryRun(ctx, job.DryRuns(), op.Target, job.MayReplace); err != nil {
		return nil, err
	}
	if job.MayReplace {
		err := c.DryRun(ctx, job.FallbackDryRuns(), op.Target, false)
		if _, refused := fleet.AsError(err); !refused {
			return job, err
		}
		job.MayReplace = false
	}
	return job, nil
}

func (c *Checker) spec(ctx context.Context, op *relaunch.Operation) (fleet.Spec, error) {
	if saved := op.Relaunch.Saved; saved != nil {
		return *saved, nil
	}
	instance, err := c.Instance(ctx, op.Relaunch.Request.Instance)
	if err != nil {
		return fleet.Spec{}, err
	}
	if problem := relaunch.CheckTarget(op, instance, c.Allow.ManagedOnly()); problem != nil {
		return fleet.Spec{}, problem
	}
	if fleet.IsMac(instance.Type) && instance.State == fleet.Running && op.Kind != operation.KindStart {
		health, err := c.Cloud.Health(ctx, instance.ID)
		if err != nil {
			return fleet.Spec{}, err
		}
		if health[instance.ID] == fleet.Modifying {
			return fleet.Spec{}, fleet.Errorf(fleet.Busy, "AWS is changing System Integrity Protection or volume ownership on %s, which can take 90 minutes. Try again when this shows that it has ended: aws ec2 describe-mac-modification-tasks --filters Name=instance-id,Values=%[1]s", instance.ID)
		}
	}
	return c.Cloud.Spec(ctx, instance)
}

// survey reads the rest of a survey that has its specification.
func (c *Checker) survey(ctx context.Context, op *relaunch.Operation, survey relaunch.Survey) (_ relaunch.Survey, err error) {
	request, spec := op.Relaunch.Request, survey.Spec
	survey.ManagedOnly, survey.LastHost = c.Allow.ManagedOnly(), op.Relaunch.LastHost
	survey.Type = fleet.TypeInfo{Name: cmp.Or(request.Type, spec.Type), Architectures: []string{spec.Architecture}, Zones: []string{spec.Placement.Zone}}
	if survey.Type.Name != spec.Type || request.MaxNewHosts > 0 {
		if survey.Type, err = c.Cloud.Type(ctx, survey.Type.Name); err != nil {
			return survey, err
		}
	}
	if op.Kind == operation.KindRelaunch || op.Kind == operation.KindLaunch || op.Kind == operation.KindReset {
		if err := c.surveyImages(ctx, request, &survey); err != nil {
			return survey, err
		}
	}
	if op.Routine() {
		if spec.Group() != "" {
			survey.Group = new(fleet.Group)
			*survey.Group, err = c.Group(ctx, spec.Group())
		}
		return survey, err
	}
	if err := c.surveyDisks(ctx, op, &survey); err != nil {
		return survey, err
	}
	if !spec.OnHost() && !fleet.IsMac(survey.Type.Name) {
		return survey, nil
	}
	return survey, c.surveyHosts(ctx, op, &survey)
}

// surveyDisks reads what decides the losses and the way back. Nobody is asked before a recovery, which has no way back.
func (c *Checker) surveyDisks(ctx context.Context, op *relaunch.Operation, survey *relaunch.Survey) (err error) {
	if op.Kind == operation.KindStart || op.Kind == operation.KindLaunch || op.Trigger != "" {
		return nil
	}
	if survey.InstanceStore, err = c.Cloud.HasInstanceStore(ctx, survey.Spec.Type); err != nil {
		return err
	}
	if op.Kind == operation.KindRelaunch && !survey.Spec.RootVolume.Encrypted {
		survey.EncryptsByDefault, err = c.Cloud.EncryptsByDefault(ctx)
	}
	return err
}

func (c *Checker) surveyImages(ctx context.Context, request relaunch.Request, survey *relaunch.Survey) (err error) {
	if survey.Spec.Image != "" {
		if survey.OldImage, err = c.Cloud.Image(ctx, survey.Spec.Image); err != nil {
			return err
		}
	}
	survey.Image = survey.OldImage
	if earlier := survey.Earlier; earlier != nil && earlier.NewRoot {
		// Its launch state may be that of any earlier image.
		survey.Swapped = true
		survey.Image, err = c.Cloud.Image(ctx, earlier.Image)
		return err
	}
	if request.Image != "" {
		id, err := c.resolveImage(ctx, request.Image)
		if err != nil {
			return err
		}
		if id != survey.Spec.Image {
			survey.Image, err = c.Image(ctx, id)
			return err
		}
	}
	if request.Type == "" && survey.Spec.State == fleet.Running && (request.IsAuto() || request.Strategy == fleet.Swap) {
		survey.Swapped, err = c.Cloud.Swapped(ctx, survey.Spec.ID)
	}
	return err
}

func (c *Checker) surveyHosts(ctx context.Context, op *relaunch.Operation, survey *relaunch.Survey) (err error) {
	spec, request := survey.Spec, op.Relaunch.Request
	if survey.Hosts, err = c.Watcher.View(ctx, op.Timing.Settle.D()); err != nil {
		return err
	}
	if group := spec.Placement.ResourceGroup; group != "" {
		if survey.Members, err = c.Cloud.ResourceGroupHosts(ctx, group); err != nil {
			return err
		}
	}
	if request.Strategy == fleet.Surge {
		if survey.Subnets, err = c.Cloud.Subnets(ctx, spec.VPC); err != nil {
			return err
		}
	}
	var occupants []fleet.InstanceID
	for _, host := range survey.Candidates(op.Relaunch) {
		occupants = append(occupants, host.Instances...)
	}
	if survey.Occupants, err = c.Cloud.States(ctx, slices.DeleteFunc(occupants, func(id fleet.InstanceID) bool { return id == spec.ID })); err != nil {
		return err
	}
	if survey.Firmware, err = c.firmware(ctx, survey.Image, survey.Type.Name); err != nil {
		return err
	}
	image := spec.Image
	if survey.Image != nil {
		image = survey.Image.ID
	}
	survey.Avoid, err = c.Watcher.Suspects(ctx, image)
	return err
}
