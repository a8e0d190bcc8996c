package checks

import (
	"cmp"
	"context"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
)

// Template reads a version that a declared Mac can be launched from.
func (c *Checker) Template(ctx context.Context, ref fleet.TemplateRef) (fleet.TemplateLaunch, error) {
	template, err := c.Cloud.TemplateLaunch(ctx, ref)
	switch {
	case err != nil:
	case template.Version.Number == 0:
		err = fleet.NotInRegion("version "+ref.Version+" of the launch template "+ref.ID, c.Cloud.Region)
	case len(template.Unsupported) > 0:
		err = fleet.Errorf(fleet.InvalidInput, "Version %d of %s sets %s, which macwarden cannot pass on to a Mac outside a group. Take that out of the template.",
			template.Version.Number, ref.ID, fleet.List(template.Unsupported))
	}
	return template, err
}

// askingForTemplate is the operation as if it had named its template's image and type.
func askingForTemplate(op *relaunch.Operation, version fleet.TemplateVersion) (*relaunch.Operation, error) {
	asking, part := *op, *op.Relaunch
	asking.Relaunch, part.Request.Image, part.Request.Type = &part, cmp.Or(part.Request.Image, version.Image), cmp.Or(part.Request.Type, version.Type)
	switch {
	case part.Request.Image == "":
		return nil, fleet.Errorf(fleet.InvalidInput, "Version %d of %s names no image.", version.Number, version.Template).Try("Name one there, or with %s.", advice.Image)
	case part.Request.Type == "":
		return nil, fleet.Errorf(fleet.InvalidInput, "Version %d of %s names no instance type.", version.Number, version.Template).Try("Name one there, or with %s.", advice.Type)
	}
	return &asking, nil
}

// firstSpec finds the zone of a Mac that has yet to be launched.
func (c *Checker) firstSpec(ctx context.Context, declared relaunch.Declaration, template fleet.TemplateLaunch) (fleet.Spec, error) {
	spec := relaunch.FirstSpec(declared, template, c.Allow.ManagedOnly())
	primary, _ := fleet.InterfaceAt(spec.Interfaces, 0)
	if primary.Subnet == "" {
		return spec, nil
	}
	subnets, err := c.Cloud.SubnetsByID(ctx, primary.Subnet)
	if err != nil || len(subnets) == 0 {
		return spec, cmp.Or(err, error(fleet.NotInRegion("subnet "+primary.Subnet, c.Cloud.Region)))
	}
	spec.Placement.Zone = subnets[0].Zone
	return spec, nil
}
