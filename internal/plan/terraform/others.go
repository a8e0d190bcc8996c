package terraform

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// reviewOthers is for all that takes an instance out of service without being that instance.
func (r *reviewer) reviewOthers(ctx context.Context) {
	for _, c := range r.notes.all {
		r.reviewSwap(ctx, c)
	}
	for _, c := range r.stoppers.all {
		r.reviewStopper(c)
	}
	for _, action := range r.actions {
		if action.Type == "aws_ec2_stop_instance" {
			var id string
			_ = json.Unmarshal(action.Values.Instance, &id) // It may not be known yet.
			r.stops(header{Address: action.Address}, id, "The action stops")
		}
	}
	for _, h := range r.unsupported {
		if h.written() || h.does("delete") {
			r.unchecked(h, "it may hold Macs, and resources of the type %s are not looked into", h.Type)
		}
	}
	if r.deferred > 0 {
		r.review.Unchecked = append(r.review.Unchecked, fmt.Sprintf("Terraform has deferred %s to a later plan. Review that plan too.", fleet.Count(r.deferred, "change")))
	}
}

func (r *reviewer) reviewSwap(ctx context.Context, c *change[note]) {
	input := c.After.input()
	if !c.does("create") || input.Swap == "" || input.From == input.To {
		return
	}
	h, mac := c.header, instance{ID: input.Swap, Image: input.From}
	if known := r.instances.byName[input.Swap]; known != nil {
		h, mac = known.header, known.Before
	}
	obstacle, err := r.swapObstacle(ctx, h, mac, input.To)
	if obstacle != "" {
		r.found(c.header, Refused, false, fmt.Sprintf("The apply will fail and leave %s as it is: its root volume cannot be swapped, because %s.", input.Swap, obstacle),
			"Choose another image, or replace the Mac behind a gate module.")
		return
	}
	if err != nil {
		r.unchecked(c.header, "whether AWS will allow the swap was not checked, because %s", r.why(err))
	}
	r.found(c.header, Swap, true, fmt.Sprintf("%s will reboot with a new root volume made from %s.", input.Swap, cmp.Or(input.To, "the new image")),
		"None is quicker on one host. A group with a spare host can be refreshed with no downtime.")
}

func (r *reviewer) reviewStopper(c *change[stopper]) {
	switch c.Type {
	case "aws_ec2_instance_state":
		if stops := c.After.State == "stopped" || c.unknown("state"); stops && c.written() && c.After.Instance != "" {
			r.stops(c.header, c.After.Instance, "Its state stops")
		}
	case "aws_volume_attachment":
		if c.does("delete") && c.Before.StopToDetach && !c.Before.SkipDestroy {
			r.stops(c.header, c.Before.Instance, "To detach the volume, stop_instance_before_detaching stops")
		}
	case "aws_ami_from_instance":
		if source := c.After.Source; c.does("create") && !c.After.NoReboot && source != "" && r.staysUp(source) {
			r.found(c.header, Reboot, true, fmt.Sprintf("Making the image reboots %s, and ends any build that it is running.", source),
				"Make images from an instance that takes no builds, or set snapshot_without_reboot if its disks are quiet.")
		}
	}
}

// staysUp is false for an instance that the plan shows as stopped already, or that it deletes.
func (r *reviewer) staysUp(id string) bool {
	c := r.instances.byName[id]
	return c == nil || c.Before.isUp() && !c.does("delete")
}

func (r *reviewer) stops(h header, id, how string) {
	if !r.staysUp(id) {
		return
	}
	problem, target := fmt.Sprintf("%s %s, and nothing starts it again.", how, cmp.Or(id, "an instance")), cmp.Or(id, "INSTANCE")
	if c := r.instances.byName[id]; c != nil && fleet.IsMac(c.Before.Type) {
		problem += fmt.Sprintf(" Its host is then scrubbed for up to %s, and a start will fail until that has ended.", scrubTime(c.Before.Type))
	}
	r.found(h, Stop, true, problem, r.word(advice.New("Let its builds finish first. To start it as soon as its host allows, run: %s", advice.On(advice.Start, target))))
}
