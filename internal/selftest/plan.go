package selftest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/fleet/capacity"
	"github.com/macwarden/macwarden/internal/steps/allocator"
)

const subnetSetting advice.Setting = "subnet"

// A Request names a host, or the type of one to buy.
type Request struct {
	Host        fleet.HostID
	MaxNewHosts int
	Type        string
	// Subnet is empty for the zone's default subnet.
	Subnet string
	// Images are up to two, and none for Amazon's.
	Images []string
	// CleanUp gives up an unfinished self-test.
	CleanUp bool
	// Timeout limits each wait for a scrub.
	Timeout time.Duration
	// WaitForCapacity is how long to go on asking for the host.
	WaitForCapacity fleet.Duration
}

// Validate checks what can be checked without AWS.
func (r Request) Validate() error {
	problems := []error{fleet.ValidateCapacityWait(r.WaitForCapacity)}
	switch {
	case r.MaxNewHosts < 0 || r.MaxNewHosts > 1:
		return fleet.Invalid(advice.MaxNewHosts, "is %d: a self-test uses one host, so it must be 0 or 1.", r.MaxNewHosts)
	case r.Host != "" && (r.MaxNewHosts > 0 || r.Type != ""):
		return fleet.Errorf(fleet.InvalidInput, "A self-test uses either a host of yours or a new one.").Try("Give %s without %s and %s.", advice.Host, advice.MaxNewHosts, advice.Type)
	case (r.MaxNewHosts == 1) != (r.Type != ""):
		return fleet.Errorf(fleet.InvalidInput, "Buying a host takes both consent and a type.").Try("Give %s and %s.", advice.MaxNewHosts.To(1), advice.Type.To(cmp.Or(r.Type, "mac2.metal")))
	case r.Type != "" && !fleet.IsMac(r.Type):
		return fleet.Invalid(advice.Type, "is %q, which is not a Mac type such as mac2.metal.", r.Type)
	case len(r.Images) > 2:
		return fleet.Invalid(advice.Image, "was given %d times: a self-test uses two images.", len(r.Images))
	case r.Timeout <= 0:
		return fleet.Invalid(advice.Timeout, "must be more than 0.")
	case r.Host != "":
		problems = append(problems, r.Host.Validate())
	case r.Type != "":
		problems = append(problems, fleet.ValidateType(r.Type))
	}
	if r.Subnet != "" {
		problems = append(problems, fleet.ValidateID(r.Subnet, "subnet-", "a subnet"))
	}
	for _, image := range r.Images {
		problems = append(problems, fleet.ValidateImage(image))
	}
	return cmp.Or(problems...)
}

// A Plan is what a self-test works with.
type Plan struct {
	ID   fleet.OperationID `json:"id"`
	Type string            `json:"instanceType"`
	// Host and Zone are empty until a host has been bought from one of the Sources.
	Host    fleet.HostID      `json:"hostId,omitempty"`
	Zone    string            `json:"zone,omitempty"`
	Sources []capacity.Source `json:"sources,omitempty"`
	// Subnets are by zone.
	Subnets map[string]string `json:"subnets"`
	// The Mac is launched from First, and swapped to Second.
	First  Image `json:"first"`
	Second Image `json:"second"`
}

// An Image is what a self-test needs to know of one.
type Image struct {
	ID         string `json:"id"`
	MacOS      string `json:"macOS,omitempty"`
	RootDevice string `json:"rootDevice"`
	RootGiB    int32  `json:"rootGiB"`
}

// Buys reports whether the host is the self-test's own, to buy and to release.
func (p Plan) Buys() bool { return len(p.Sources) > 0 }

// Takes is how long the whole self-test should last, at AWS's usual speed.
func (p Plan) Takes() time.Duration {
	usual := fleet.UsualDurations(p.Type)
	if p.Buys() {
		return fleet.MinimumAllocation + usual.Terminate + usual.Scrub
	}
	const swaps, rest = 4, 20 * time.Minute
	return 2*usual.Boot + swaps*usual.Swap + usual.Stop + usual.Scrub + usual.Terminate + rest
}

// plan changes nothing.
func (t *Test) plan(ctx context.Context, request Request) (plan Plan, err error) {
	id, err := t.client.Registry.NewID()
	if err != nil {
		return plan, err
	}
	plan = Plan{ID: idPrefix + id, Type: request.Type, Host: request.Host}
	var firmware map[fleet.HostID]fleet.Firmware
	if plan.Host != "" {
		host, err := t.freeHost(ctx, plan)
		if err != nil {
			return plan, err
		}
		plan.Type, plan.Zone = cmp.Or(host.Type, host.Family+".metal"), host.Zone
		firmware, err = t.client.Cloud.Firmware(ctx, plan.Type)
		if err != nil {
			return plan, err
		}
	} else if plan.Sources, err = t.client.Allocator.Sources(ctx, allocator.Request{Types: []string{plan.Type}}); err != nil {
		return plan, err
	}
	if err := t.chooseSubnets(ctx, &plan, request.Subnet); err != nil {
		return plan, err
	}
	images, err := t.chooseImages(ctx, plan.Type, firmware[plan.Host], request.Images)
	if err != nil {
		return plan, err
	}
	// The first swap is to show whether a swap works at all, so it must not be to a smaller image (S2).
	slices.SortStableFunc(images, func(a, b Image) int { return cmp.Compare(a.RootGiB, b.RootGiB) })
	plan.First, plan.Second = images[0], images[len(images)-1]
	return plan, nil
}

func (t *Test) chooseSubnets(ctx context.Context, plan *Plan, named string) error {
	input := &ec2.DescribeSubnetsInput{}
	if named != "" {
		input.Filters = where("subnet-id", named)
	}
	plan.Subnets = map[string]string{}
	for pages := ec2.NewDescribeSubnetsPaginator(t.ec2, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, subnet := range page.Subnets {
			if named != "" || aws.ToBool(subnet.DefaultForAz) {
				plan.Subnets[aws.ToString(subnet.AvailabilityZone)] = aws.ToString(subnet.SubnetId)
			}
		}
	}
	zones := []string{plan.Zone}
	if plan.Buys() {
		zones = nil
		for _, source := range plan.Sources {
			zones = append(zones, source.Zone)
		}
	}
	plan.Sources = slices.DeleteFunc(plan.Sources, func(s capacity.Source) bool { return plan.Subnets[s.Zone] == "" })
	switch {
	case plan.Buys() || plan.Subnets[plan.Zone] != "":
		return nil
	case named == "":
		return fleet.Errorf(fleet.InvalidInput, "There is no default subnet in %s.", fleet.List(zones)).Try("Name a subnet there with %s.", subnetSetting)
	case len(plan.Subnets) == 0:
		return fleet.NotInRegion("subnet "+named, t.client.Cloud.Region)
	}
	return fleet.Errorf(fleet.InvalidInput, "%s is in a zone where the Mac cannot run. The subnet has to be in %s.", named, fleet.List(zones))
}

// releases are those of Amazon's images that are used unless others are named, in order of preference.
var releases = []string{"sequoia", "sonoma", "tahoe"}

// chooseImages gives one or two. It refuses a named image that will not do, and passes over such a one of Amazon's.
func (t *Test) chooseImages(ctx context.Context, instanceType string, firmware fleet.Firmware, named []string) (images []Image, err error) {
	info, err := t.client.Cloud.Type(ctx, instanceType)
	if err != nil {
		return nil, err
	}
	references := named
	if len(named) == 0 && len(info.Architectures) > 0 {
		for _, release := range releases {
			references = append(references, fleet.ParameterPrefix+"/aws/service/ec2-macos/"+release+"/"+info.Architectures[0]+"/latest/image_id")
		}
	}
	for _, reference := range references {
		image, err := t.bootable(ctx, reference, info, firmware)
		if _, unfit := fleet.AsError(err); unfit && len(named) == 0 {
			continue
		} else if err != nil {
			return nil, err
		}
		if images = append(images, image); len(images) == 2 {
			break
		}
	}
	if len(images) == 0 {
		return nil, fleet.Errorf(fleet.IncompatibleImage, "None of Amazon's images of %s boots on this %s host.", fleet.List(releases), instanceType).Try("Name two that do with %s.", advice.Image)
	}
	return images, nil
}

func (t *Test) bootable(ctx context.Context, reference string, info fleet.TypeInfo, firmware fleet.Firmware) (Image, error) {
	id, err := t.client.Cloud.ResolveImage(ctx, reference)
	if err != nil {
		return Image{}, err
	}
	image, err := t.client.Cloud.Image(ctx, id)
	switch {
	case err != nil:
		return Image{}, err
	case image == nil:
		return Image{}, fleet.NotInRegion("image "+string(id), t.client.Cloud.Region)
	case !image.Available():
		return Image{}, fleet.Errorf(fleet.IncompatibleImage, "%s is %s.", id, image.State)
	case !slices.Contains(info.Architectures, image.Architecture):
		return Image{}, fleet.Errorf(fleet.IncompatibleImage, "%s is for %s, which a %s is not.", id, image.Architecture, info.Name)
	case image.Marketplace:
		return Image{}, fleet.Errorf(fleet.IncompatibleImage, "%s comes from AWS Marketplace, so it cannot be swapped.", id)
	case firmware.TooOldFor(image.MacOS()):
		return Image{}, fleet.Errorf(fleet.IncompatibleImage, "%s has macOS %s, but the host's firmware boots at most %s.", id, image.MacOS(), fleet.List(firmware))
	}
	if problem := image.CheckHardware(info.Name); problem != nil {
		return Image{}, problem
	}
	chosen := Image{ID: string(id), RootDevice: image.RootDevice, RootGiB: image.RootGiB}
	if fleet.VersionNumbers(image.MacOS()) != nil { // It may come from a tag, and goes into the report.
		chosen.MacOS = image.MacOS()
	}
	return chosen, nil
}

func where(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}
