package terraform

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
)

// reviewOwn is for the resources of macwarden's provider. They wait for their hosts, but still take Macs out of service.
// The provider cannot see what the same apply does to a template, and this review can.
func (r *reviewer) reviewOwn(ctx context.Context) {
	for _, c := range r.macs.all {
		up := c.Before.State == string(fleet.Running)
		switch {
		case c.replaced():
			r.found(c.header, Gated, up, fmt.Sprintf("%s is drained and terminated. Its successor waits for a host, which takes up to %s unless a spare one is ready.", c.Before.Instance, scrubTime(c.Before.CurrentType)),
				"For a new image or type, change the template instead, and the Mac is updated in place.")
		case c.does("delete"):
			r.found(c.header, Terminate, up, fmt.Sprintf("%s is drained and terminated, and nothing brings it back.", c.Before.Instance), "If only its address has changed, add a moved block.")
		// The provider leaves the image unknown unless it has found that the Mac needs no operation.
		case c.does("update") && c.unknown("current_image_id") && up:
			r.reviewDeclared(ctx, c)
		}
	}
	for _, c := range r.rollouts.all {
		r.reviewRollout(c)
	}
}

// harmless are the attributes of a template whose change takes no Mac out of service.
var harmless = []string{"latest_version", "default_version", "update_default_version", "description", "tags", "tags_all", "tag_specifications", "vpc_security_group_ids"}

func (r *reviewer) reviewDeclared(ctx context.Context, c *change[declaredMac]) {
	old := c.Before
	image, kind, settings, err := r.launchOfDeclared(ctx, c)
	if err != nil {
		r.unchecked(c.header, "whether it goes out of service was not checked, because %s", r.why(err))
		return
	}
	if kind != old.CurrentType && kind != "" {
		r.place(placement{header: c.header, instanceType: kind, subnets: present([]string{old.Subnet})})
	}
	newImage := image != old.CurrentImage
	moves := kind != old.CurrentType || len(c.changed("pool")) > 0 || len(c.changed("host_ids")) > 0 && !slices.Contains(c.After.Hosts, old.Host)
	strategy, because := fleet.Replace, fleet.List(settings)+" of its template may differ"
	switch {
	case len(settings) > 0:
	case newImage && moves:
		because = "both its image and its type or host change"
	case moves:
		strategy = fleet.Move
	case !newImage && old.TemplateID == "":
		r.unchecked(c.header, "whether the Mac that it takes over has the other settings of its template was not checked, because only the apply can compare them")
		return
	case !newImage:
		return
	default:
		obstacle, err := r.swapObstacle(ctx, c.header, instance{ID: old.Instance, Image: old.CurrentImage, Type: old.CurrentType, Host: old.Host}, image)
		if because = "a swap is ruled out: " + obstacle; obstacle == "" {
			strategy = fleet.Swap
		}
		if err != nil {
			r.unchecked(c.header, "whether AWS will allow a swap was not checked, because %s", r.why(err))
		}
	}
	r.reportStrategy(c, strategy, because)
}

// launchOfDeclared gives the image and type that a Mac is to have, each empty if it is not yet known, and the other settings that change.
func (r *reviewer) launchOfDeclared(ctx context.Context, c *change[declaredMac]) (image, kind string, settings []string, err error) {
	u := use{templateRef{ID: c.After.TemplateID, Version: c.After.Version}, "aws_launch_template", []string{"launch_template_id"}, c.unknown("launch_template_version")}
	templates := r.templatesOf(c.header, u)
	switch {
	case len(templates) == 1 && templates[0].written() && (u.versionUnknown || u.Version == fleet.Latest):
		t := templates[0]
		if image, kind = t.After.Image, t.After.Type; t.does("update") {
			settings = t.changedBesides(append(harmless, "image_id", "instance_type")...)
		} else if c.Before.TemplateID != "" {
			settings = []string{"any setting"}
		}
	default:
		version, err := r.askVersion(ctx, c.header, u)
		if err != nil {
			return "", "", nil, err
		}
		image, kind = version.Image, version.Type
		if u.ID != c.Before.TemplateID || u.Version != c.Before.Version {
			if was, err := r.askVersion(ctx, c.header, use{templateRef: templateRef{ID: c.Before.TemplateID, Version: c.Before.Version}}); err == nil && was.Rest != version.Rest {
				settings = []string{"other settings"}
			}
		}
	}
	if c.After.Image != "" || c.unknown("image_id") {
		image = c.After.Image
	}
	if c.After.Type != "" || c.unknown("instance_type") {
		kind = c.After.Type
	}
	return image, kind, settings, nil
}

func (r *reviewer) reportStrategy(c *change[declaredMac], best fleet.Strategy, because string) {
	id, asked := c.Before.Instance, c.After.Strategy
	waits := fmt.Sprintf("It then waits for a host, which takes up to %s unless a spare one is ready.", scrubTime(c.Before.CurrentType))
	const surge = `With a spare host, strategy = "surge" keeps a Mac in service throughout.`
	switch {
	case asked == fleet.Surge:
	case (asked == fleet.Swap || asked == fleet.Move) && asked != best:
		r.found(c.header, Refused, false, fmt.Sprintf("The apply will fail and leave %s as it is: the change takes a %s, and only a %s is allowed.", id, best, asked), "Leave out strategy.")
	case asked == fleet.Replace || best == fleet.Replace:
		if best != fleet.Replace {
			because = "that is its strategy"
		}
		r.found(c.header, Replace, true, fmt.Sprintf("%s is drained and replaced, because %s. %s", id, because, waits), surge)
	case best == fleet.Move:
		r.found(c.header, Stop, true, fmt.Sprintf("%s is drained, and stopped for its new type or host. %s", id, waits), surge)
	default:
		r.found(c.header, Swap, true, fmt.Sprintf("%s is drained, and reboots with a new root volume. That takes about %s.", id, fleet.Span(fleet.UsualDurations(c.Before.CurrentType).Swap)), surge)
	}
}

// reviewRollout counts it as downtime only if the floor lets the whole group go out at once.
func (r *reviewer) reviewRollout(c *change[rollout]) {
	causes := c.changed("group_name", "instance_tags", "launch_template_id", "launch_template_version", "image_id", "instance_type", "triggers", "checkpoints", "up_to_date")
	g := r.groups.named(c.header, "aws_autoscaling_group", c.After.Group, "")
	from, _ := r.sourcesOf(c.header, "group_name", "aws_autoscaling_group")
	// A group that the same apply creates has no Mac in service to lose.
	if !c.written() || len(causes) == 0 || c.does("create") && g == nil && from.created().known() {
		return
	}
	floor := *cmp.Or(c.After.MinHealthy, new(90))
	alone := g != nil && g.Before.Desired != nil && *g.Before.Desired == 1 && floor < 100
	r.found(c.header, Refresh, floor == 0 || alone, fmt.Sprintf("macwarden drains and changes the Macs that are outdated, and keeps %d%% in service. Below 100%%, one may always be out.", floor),
		"With a spare host, min_healthy = 100 keeps the whole group in service.")
	if g == nil && floor > 0 && floor < 100 {
		r.unchecked(c.header, "whether any Mac stays in service was not checked, because the plan does not show how many there are")
	}
}
