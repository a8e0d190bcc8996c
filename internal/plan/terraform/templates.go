package terraform

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/macwarden/macwarden/internal/fleet"
)

// A use is where a resource names a launch template or a launch configuration.
type use struct {
	templateRef
	resourceType string
	// arguments are those that name it in the configuration.
	arguments []string
	// versionUnknown is set if it takes the version that this apply makes.
	versionUnknown bool
}

// A launch is what a template launches.
type launch struct {
	instanceType, host string
	// from is the template's change, if the launch takes its new values.
	from *change[template]
}

func launchOf(t template) launch {
	l := launch{instanceType: t.Type}
	if len(t.Placement) > 0 {
		l.host = t.Placement[0].Host
	}
	return l
}

// templatesOf finds the templates in the plan that a use may mean.
func (r *reviewer) templatesOf(h header, u use) []*change[template] {
	if t := r.templates.named(h, u.resourceType, u.ID, u.Name); t != nil {
		return []*change[template]{t}
	}
	for _, argument := range u.arguments {
		if from, _ := r.sourcesOf(h, argument, u.resourceType); u.ID+u.Name == "" && from.created().known() {
			return r.templates.at(from.created().resources)
		}
	}
	return nil
}

// launchAfter is what a use launches after the apply. An error is why that cannot be told.
func (r *reviewer) launchAfter(ctx context.Context, h header, u use) (launch, error) {
	templates := r.templatesOf(h, u)
	if len(templates) == 0 {
		return r.askTemplate(ctx, h, u)
	}
	t := templates[0]
	if slices.ContainsFunc(templates, func(other *change[template]) bool { return other.After.Type != t.After.Type }) {
		return launch{}, notAsked("the plan does not show which of several launch templates it takes")
	}
	pinned, _ := strconv.ParseInt(u.Version, 10, 64) // "$Latest" is 0.
	if u.Version == "$Default" || u.Version == "" && !u.versionUnknown {
		pinned = t.After.Default
	}
	switch {
	case t.does("create") || pinned == 0 || pinned > t.Before.Latest:
	case pinned == t.Before.Latest:
		return launchOf(t.Before), nil
	default:
		return r.askTemplate(ctx, h, u)
	}
	l := launchOf(t.After)
	if len(templates) == 1 {
		l.from = t
	}
	return l, nil
}

// launchBefore is what a use has launched so far.
func (r *reviewer) launchBefore(ctx context.Context, h header, u use) (launch, error) {
	t := r.templates.named(h, u.resourceType, u.ID, u.Name)
	if t == nil {
		return r.askTemplate(ctx, h, u)
	}
	if pinned, _ := strconv.ParseInt(u.Version, 10, 64); pinned != 0 && pinned < t.Before.Latest {
		if older, err := r.askTemplate(ctx, h, u); err == nil {
			return older, nil
		}
	}
	// An older version that cannot be read is taken to be for Macs if the latest is.
	return launchOf(t.Before), nil
}

func (r *reviewer) askTemplate(ctx context.Context, h header, u use) (launch, error) {
	version, err := r.askVersion(ctx, h, u)
	return launch{instanceType: version.Type, host: string(version.Placement.Host)}, err
}

func (r *reviewer) askVersion(ctx context.Context, h header, u use) (fleet.TemplateVersion, error) {
	if u.ID == "" || u.versionUnknown {
		return fleet.TemplateVersion{}, notAsked("its launch template cannot be found in the plan")
	}
	ref := fleet.TemplateRef{ID: u.ID, Version: cmp.Or(u.Version, "$Default")}
	version, err := ask(ctx, r, r.placeOf(h), r.versions, ref.ID+"/"+ref.Version, func(a Account) (fleet.TemplateVersion, error) { return a.TemplateVersion(ctx, ref) })
	switch {
	case err != nil:
		err = notAsked(fmt.Sprintf("version %s of %s is not in the plan, and %s", ref.Version, ref.ID, r.why(err)))
	case version.Number == 0:
		err = notAsked(fmt.Sprintf("version %s of %s is neither in the plan nor in this account and Region", ref.Version, ref.ID))
	}
	return version, err
}

// typesOf lists the instance types of a group. read is launchBefore or launchAfter. With an error, some types are missing.
func typesOf(ctx context.Context, c *change[group], g group, read func(context.Context, header, use) (launch, error)) (types []string, err error) {
	add := func(u use) {
		l, failure := read(ctx, c.header, u)
		if failure == nil && l.instanceType == "" {
			failure = notAsked("its instance type is not yet known, or is chosen by requirements")
		}
		types, err = append(types, l.instanceType), cmp.Or(err, failure)
	}
	mixed := func(s []specification, where string) use {
		u := use{resourceType: "aws_launch_template", arguments: []string{where + ".launch_template_id", where + ".launch_template_name"}}
		if len(s) > 0 {
			u.templateRef = templateRef(s[0])
		}
		u.versionUnknown = u.Version == "" && c.unknown("mixed_instances_policy")
		return u
	}
	switch {
	case len(g.Mixed) > 0 && len(g.Mixed[0].Template) > 0:
		const where = "mixed_instances_policy.0.launch_template.0."
		policy := g.Mixed[0].Template[0]
		for _, override := range policy.Overrides {
			if types = append(types, override.Type); override.Type == "" {
				err = notAsked("the type of an override is not yet known, or is chosen by requirements")
			}
		}
		if len(policy.Overrides) == 0 {
			add(mixed(policy.Specification, where+"launch_template_specification.0"))
		}
	case len(g.Template) > 0:
		add(directUse(g.Template[0], c.unknown("launch_template")))
	default:
		add(use{templateRef: templateRef{Name: g.Configuration}, resourceType: "aws_launch_configuration", arguments: []string{"launch_configuration"}})
	}
	return present(types), err
}

// directUse is that of a launch_template block.
func directUse(ref templateRef, unknown bool) use {
	return use{ref, "aws_launch_template", []string{"launch_template.0.id", "launch_template.0.name"}, unknown && ref.Version == ""}
}

func present(values []string) []string {
	return slices.Compact(slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(value string) bool { return value == "" }))
}
