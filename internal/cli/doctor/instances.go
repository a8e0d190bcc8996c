package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/macwarden/macwarden/internal/adopt"
	"github.com/macwarden/macwarden/internal/cloud/lookup"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/operation"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
	"github.com/macwarden/macwarden/internal/store"
)

// examineInstances checks that macwarden could do its work on some instances, or on all that concern it.
func (d doctor) examineInstances(ctx context.Context, ids []fleet.InstanceID) []Finding {
	var findings []Finding
	if d.Deployed() {
		findings = d.examineStack(ctx)
	}
	hosts, err := d.Cloud.Hosts(ctx)
	if err != nil {
		return append(findings, unreadable("permissions", err)...)
	}
	instances, err := d.instancesToExamine(ctx, ids, hosts)
	if err != nil {
		return append(findings, unreadable("permissions", err)...)
	}
	findings = append(findings, d.examineTags(instances, hosts)...)
	if d.Deployed() {
		return append(findings, d.examineRoles(ctx, instances)...)
	}
	return append(findings, d.examinePermissions(ctx, instances)...)
}

func (d doctor) instancesToExamine(ctx context.Context, ids []fleet.InstanceID, hosts []fleet.Host) ([]fleet.Instance, error) {
	named := len(ids) > 0
	if !named {
		for _, key := range []string{fleet.TagManaged, fleet.TagRelaunch} {
			tagged, err := d.Cloud.InstancesTagged(ctx, key)
			if err != nil {
				return nil, err
			}
			for _, instance := range tagged {
				ids = append(ids, instance.ID)
			}
		}
		for _, host := range hosts {
			ids = append(ids, host.Instances...)
		}
	}
	found, err := d.Cloud.Instances(ctx, ids...)
	for _, id := range ids {
		if _, listed := found[id]; err == nil && named && !listed {
			return nil, fleet.Errorf(fleet.NotFound, "There is no instance %s in %s.", id, d.Cloud.Region)
		}
	}
	var instances []fleet.Instance
	for _, id := range slices.Sorted(maps.Keys(found)) {
		if !found[id].State.Ending() {
			instances = append(instances, found[id])
		}
	}
	return instances, err
}

func (d doctor) examineStack(ctx context.Context) []Finding {
	pause, err := d.Store.Switches.Get(ctx, store.PauseSwitch)
	if err == nil {
		_, err = d.Stack.RunningExecutions(ctx, operation.MachineRelaunch)
	}
	switch {
	case err != nil:
		return unreadable("stack", err)
	case pause.Exists():
		return []Finding{{"stack", Warn, "It has been paused since " + fleet.Moment(pause.Value) + ".", "macwarden unpause"}}
	case d.Config.ObserveOnly:
		return []Finding{{"stack", Warn, "It only observes.", "remove observeOnly from macwarden.yaml, and deploy again"}}
	}
	return []Finding{{Check: "stack", Verdict: OK, Detail: "It is deployed, and its records and executions can be read."}}
}

func (d doctor) examineTags(instances []fleet.Instance, hosts []fleet.Host) []Finding {
	var findings []Finding
	noteMistakes := func(id string, tags fleet.Tags) {
		for _, problem := range tags.Without(adopt.IsNote).Mistakes() {
			findings = append(findings, Finding{"tags", Fail, id + ": " + problem + ".", "correct the tag; docs/reference/tags.md lists them"})
		}
	}
	manage := func(id string) string {
		return fmt.Sprintf("aws ec2 create-tags --resources %s --tags Key=%s,Value=true", id, fleet.TagManaged)
	}
	for _, instance := range instances {
		id, tags := string(instance.ID), instance.Tags
		noteMistakes(id, tags)
		switch {
		case tags.Has(fleet.TagRelaunch) && !d.Deployed():
			findings = append(findings, Finding{"tags", Warn, id + " has " + fleet.TagRelaunch + ", which only a deployed stack acts on.", "deploy one with macwarden stack deploy, the Terraform module or cdk deploy"})
		case tags.Has(fleet.TagRelaunch) && !tags.Managed():
			findings = append(findings, Finding{"tags", Fail, id + " asks to be brought back, but the stack may not change it.", manage(id)})
		}
		if problem := d.Allow.Documents(fleet.DocumentsOf(tags)); problem != nil && tags.Managed() {
			findings = append(findings, Finding{"tags", Fail, id + ": " + explain(problem), ""})
		}
	}
	for _, host := range hosts {
		id := string(host.ID)
		noteMistakes(id, host.Tags)
		if d.Deployed() && !host.Tags.Managed() && (host.Pool() != "" || host.Tags.Has(fleet.TagRelease)) {
			findings = append(findings, Finding{"tags", Warn, id + " is in a pool or marked for release, but the stack may not use it.", manage(id)})
		}
	}
	return orOK(findings, "tags", fmt.Sprintf("No mistake on %s and %s.", fleet.Count(len(instances), "instance"), fleet.Count(len(hosts), "host")))
}

// examineRoles checks that the stack may pass each managed instance's role to its successor.
func (d doctor) examineRoles(ctx context.Context, instances []fleet.Instance) []Finding {
	var profiles []string
	for _, instance := range instances {
		if profile := instance.Settings.Profile; profile != "" && instance.Tags.Managed() && !slices.Contains(profiles, profile) {
			profiles = append(profiles, profile)
		}
	}
	findings := []Finding{}
	for _, profile := range profiles {
		switch role, err := lookup.ProfileRole(ctx, d.Cloud.Config(), profile); {
		case err != nil:
			findings = append(findings, Finding{"pass-role", Warn, "The role of " + profile + " cannot be read: " + explain(err), "grant iam:GetInstanceProfile, or see for yourself that allow.roles has it"})
		case !d.Config.AllowsRole(role):
			findings = append(findings, Finding{"pass-role", Fail, "The stack may not pass " + role + ", so it cannot replace the instances that have it.", "add it to allow.roles in macwarden.yaml, and deploy again"})
		}
	}
	return orOK(findings, "pass-role", "The stack may pass the role of every managed instance that has one.")
}

// examinePermissions rehearses the calls of every strategy, on one instance for each role in use.
func (d doctor) examinePermissions(ctx context.Context, instances []fleet.Instance) []Finding {
	var findings []Finding
	var profiles []string
	for _, instance := range instances {
		if slices.Contains(profiles, instance.Settings.Profile) || instance.Root.Volume == "" {
			continue
		}
		profiles = append(profiles, instance.Settings.Profile)
		spec, err := d.Cloud.Spec(ctx, instance)
		if err == nil {
			err = d.Checks.DryRun(ctx, relaunch.AllDryRuns(spec), string(instance.ID), true)
		}
		if problem, ok := fleet.AsError(err); ok && (problem.Code == fleet.IncompatibleImage || problem.Code == fleet.InvalidInput) {
			findings = append(findings, Finding{"permissions", Warn, "It could not be relaunched as it is. " + explain(problem), ""})
		} else if err != nil {
			findings = append(findings, unreadable("permissions", err)...)
		} else {
			findings = append(findings, Finding{Check: "permissions", Verdict: OK, Detail: "Dry runs of every strategy pass on " + string(instance.ID) + ", pass-role included."})
		}
	}
	if len(findings) == 0 {
		return []Finding{{"permissions", Warn, "There is no instance to try dry runs on.", "name one: macwarden doctor INSTANCE"}}
	}
	return findings
}
