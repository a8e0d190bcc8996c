package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
)

// An Account is one Region of an AWS account, as far as a review reads it.
type Account interface {
	ID(ctx context.Context) (string, error)
	Zones(ctx context.Context) ([]fleet.Zone, error)
	Offerings(ctx context.Context, instanceTypes ...string) ([]fleet.Offering, error)
	SubnetsByID(ctx context.Context, ids ...string) ([]fleet.Subnet, error)
	Image(ctx context.Context, id fleet.ImageID) (*fleet.Image, error)
	Instances(ctx context.Context, ids ...fleet.InstanceID) (map[fleet.InstanceID]fleet.Instance, error)
	Firmware(ctx context.Context, instanceType string) (map[fleet.HostID]fleet.Firmware, error)
	TemplateVersion(ctx context.Context, ref fleet.TemplateRef) (fleet.TemplateVersion, error)
}

// An AWS is how a review reaches accounts.
type AWS struct {
	// Connect opens a Region, or the environment's if that is empty. Without it, nothing is asked.
	Connect func(ctx context.Context, region string) (Account, error)
	// Closed reports whether an error is the refusal of a Region other than the environment's own,
	// as an opt-in Region or an organization's policy gives. It may be nil.
	Closed func(ctx context.Context, region string, err error) bool
	// Explain words a failure.
	Explain func(error) string
}

// A notAsked is why AWS is not asked about a place. It is no failure.
type notAsked string

func (n notAsked) Error() string { return string(n) }

type connection struct {
	account Account
	err     error
}

// accountOf connects to each place once.
func (r *reviewer) accountOf(ctx context.Context, at place) (Account, error) {
	c, tried := r.connections[at]
	if !tried {
		c.account, c.err = r.connect(ctx, at)
		r.connections[at] = c
	}
	return c.account, c.err
}

func (r *reviewer) connect(ctx context.Context, at place) (Account, error) {
	switch {
	case r.aws.Connect == nil:
		return nil, notAsked("AWS was not to be asked")
	case at.unresolved:
		return nil, notAsked("the plan does not show its provider's Region")
	}
	account, err := r.aws.Connect(ctx, at.region)
	if problem, refused := fleet.AsError(err); refused && problem.Code == fleet.InvalidInput && at.region != "" {
		return nil, notAsked(fmt.Sprintf("%s cannot be asked (%s)", at.region, r.aws.Explain(err)))
	}
	if err != nil || at.account == "" {
		return account, err
	}
	// Each account has its own names for the zones.
	id, err := account.ID(ctx)
	if err == nil && id != at.account {
		err = notAsked(fmt.Sprintf("its provider works in the account %s, and these credentials are for %s", at.account, id))
	}
	return account, err
}

// why completes "…, because".
func (r *reviewer) why(err error) string {
	if reason, ok := errors.AsType[notAsked](err); ok {
		return string(reason)
	}
	return "AWS could not be asked (" + r.aws.Explain(err) + ")"
}

// ask makes a read that the review can do without, once for each key. After one failure, a place is asked nothing more of that sort.
func ask[Answer any](ctx context.Context, r *reviewer, at place, answers map[question]Answer, key string, read func(Account) (Answer, error)) (Answer, error) {
	answer, asked := answers[question{at, key}]
	if asked {
		return answer, nil
	}
	account, err := r.accountOf(ctx, at)
	if err == nil {
		err = r.failures[at]
	}
	if err != nil {
		return answer, err
	}
	if answer, r.failures[at] = read(account); r.failures[at] == nil {
		answers[question{at, key}] = answer
	}
	return answer, r.failures[at]
}

type question struct {
	place
	key string
}

// swapObstacle says why AWS would refuse to swap an instance's root to an image (S2, H14). An error is why that cannot be told.
func (r *reviewer) swapObstacle(ctx context.Context, h header, mac instance, to string) (string, error) {
	if fleet.ValidateID(to, "ami-", "an image") != nil {
		return "", notAsked("the id of the new image is not yet known")
	}
	at := r.placeOf(h, mac.Zone)
	imageOf := func(id string) (*fleet.Image, error) {
		return ask(ctx, r, at, r.images, id, func(a Account) (*fleet.Image, error) { return a.Image(ctx, fleet.ImageID(id)) })
	}
	image, err := imageOf(to)
	if err != nil {
		return "", err
	} else if image == nil {
		return "", notAsked("this account and Region have no " + to)
	}
	live, err := ask(ctx, r, at, r.live, "", func(a Account) (map[fleet.InstanceID]fleet.Instance, error) {
		return a.Instances(ctx, r.swappable()...)
	})
	if err != nil {
		return "", err
	}
	now, listed := live[fleet.InstanceID(mac.ID)]
	if !listed {
		// An instance has the architecture and the billing of its image.
		old, err := imageOf(mac.Image)
		if err != nil || old == nil {
			return "", cmp.Or(err, error(notAsked("this account and Region have no "+mac.ID)))
		}
		now = fleet.Instance{Type: mac.Type, Architecture: old.Architecture, Billing: old.Billing, Placement: fleet.Placement{Host: fleet.HostID(mac.Host)}}
	}
	var firmware map[fleet.HostID]fleet.Firmware
	if image.MacOS() != "" && fleet.IsMac(now.Type) {
		firmware, err = ask(ctx, r, at, r.firmware, now.Type, func(a Account) (map[fleet.HostID]fleet.Firmware, error) { return a.Firmware(ctx, now.Type) })
	}
	if problem := image.CheckHardware(now.Type); problem != nil {
		return fmt.Sprintf("a %s cannot boot the macOS of %s", now.Type, to), nil
	}
	return fleet.SwapObstacle(now, *image, firmware[now.Placement.Host]), err
}

// swappable lists the instances that a swap may be considered for, so that one call reads them all.
func (r *reviewer) swappable() (ids []fleet.InstanceID) {
	for _, c := range r.instances.all {
		if c.replaced() && fleet.IsMac(c.Before.Type) {
			ids = append(ids, fleet.InstanceID(c.Before.ID))
		}
	}
	for _, c := range r.macs.all {
		ids = append(ids, fleet.InstanceID(c.Before.Instance))
	}
	for _, c := range r.notes.all {
		ids = append(ids, fleet.InstanceID(c.After.input().Swap))
	}
	return slices.DeleteFunc(ids, func(id fleet.InstanceID) bool { return id.Validate() != nil })
}
