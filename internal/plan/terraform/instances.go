package terraform

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// An arrival is an instance that the plan launches.
type arrival struct {
	*change[instance]
	instanceType string
	// host is an id, or the address of a host that the plan allocates. Without one, EC2 chooses, unless the host is unresolved.
	host                string
	newHost, unresolved bool
}

func (r *reviewer) reviewInstances(ctx context.Context) {
	var arrivals []arrival
	for _, c := range r.instances.all {
		if c.does("update") {
			r.reviewUpdate(c)
		}
		if !c.does("create") {
			continue
		}
		a := r.arrivalOf(ctx, c)
		if r.placeInstance(c, a.instanceType); fleet.IsMac(a.instanceType) {
			arrivals = append(arrivals, a)
		}
	}
	r.reviewHosts(ctx, arrivals)
}

// reviewUpdate is for the arguments that the provider changes by stopping the instance.
func (r *reviewer) reviewUpdate(c *change[instance]) {
	changed := c.changed("instance_type", "user_data", "user_data_base64", "capacity_reservation_specification", "cpu_options")
	if len(changed) == 0 {
		return
	}
	problem := fmt.Sprintf("Updating %s in place stops %s and starts it again.", fleet.List(changed), c.Before.ID)
	alternative := "Replace it with create_before_destroy, or put the argument under ignore_changes until it can be stopped."
	if fleet.IsMac(c.Before.Type) {
		problem += fmt.Sprintf(" The stop has its host scrubbed for up to %s, so the start will fail and leave it stopped.", scrubTime(c.Before.Type))
		alternative = "Set user_data_replace_on_change, and add the user data to the triggers of a gate module."
		if changed[0] == "instance_type" {
			alternative = r.word(advice.New("Move it first, and then set host_id to its new host: %s %s %s",
				advice.On(advice.Relaunch, c.Before.ID), advice.Type.To(cmp.Or(c.After.Type, "TYPE")), advice.Strategy.To(fleet.Move)))
		}
	}
	r.found(c.header, Stop, c.Before.isUp(), problem, alternative)
	if changed[0] == "instance_type" && c.After.Type == "" {
		r.unchecked(c.header, "its zone was not checked, because its new type is not yet known")
	} else if changed[0] == "instance_type" {
		r.placeInstance(c, c.After.Type)
	}
}

func (r *reviewer) arrivalOf(ctx context.Context, c *change[instance]) arrival {
	a := arrival{change: c, instanceType: c.After.Type, host: c.After.Host}
	var from launch
	err := error(notAsked("its type is not yet known"))
	if len(c.After.Template) > 0 && (a.instanceType == "" || fleet.IsMac(a.instanceType) && a.host == "") {
		var failure error
		from, failure = r.launchAfter(ctx, c.header, directUse(c.After.Template[0], c.unknown("launch_template")))
		err, a.unresolved = cmp.Or(failure, err), failure != nil
	}
	if a.instanceType = cmp.Or(a.instanceType, from.instanceType); a.instanceType == "" {
		r.unchecked(c.header, "neither its host nor its zone was checked, because %s", r.why(err))
	}
	if a.host != "" {
		a.unresolved = false
		return a
	}
	hosts, given := r.sourcesOf(c.header, "host_id", "aws_ec2_host")
	// A variable that is null is as good as no argument.
	if given = given && (hosts.open || len(hosts.resources) > 0); !given && from.from != nil && from.from.unknown("placement") {
		hosts, given = r.sourcesOf(from.from.header, "placement.0.host_id", "aws_ec2_host")
	}
	switch hosts = hosts.created(); {
	case hosts.known():
		a.newHost, a.unresolved = true, false
		if len(hosts.resources) == 1 {
			a.host = hosts.resources[0].Address
		}
	case given:
		a.unresolved = true
	default:
		a.host = from.host
	}
	return a
}

// swapAdvice says whether a swap could stand in for a replacement; it is empty if the image is not what changes.
func (r *reviewer) swapAdvice(ctx context.Context, old *change[instance], a arrival) string {
	if old != a.change || old.Before.Type != a.instanceType || len(a.changed("ami")) == 0 {
		return ""
	}
	switch obstacle, err := r.swapObstacle(ctx, a.header, old.Before, a.After.Image); {
	case obstacle != "":
		return "A swap of its root volume is ruled out, because " + obstacle + ". "
	case err != nil:
		r.unchecked(a.header, "whether AWS would allow a swap was not checked, because %s", r.why(err))
		return "If the new AMI has the same architecture and billing and is not from AWS Marketplace, the swap module keeps the instance and needs no scrub. "
	case len(slices.DeleteFunc(a.changed("user_data", "user_data_base64", "key_name", "subnet_id"), a.unknown)) > 0:
		return ""
	}
	return "For the new AMI, the swap module keeps the instance and needs no scrub. "
}
