package doctor

import (
	"context"
	"fmt"

	"github.com/macwarden/macwarden/internal/cloud/lookup"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/rollout/asg"
)

func (r *nextRefresh) firmware(context.Context) Finding {
	image := r.survey.Images[r.setup.Image]
	if !fleet.IsMac(r.setup.Type) {
		return ok("The members are not Macs.")
	}
	if problem := image.CheckHardware(append([]string{r.setup.Type}, r.target.Group.Types...)...); problem != nil {
		return r.failure("", problem)
	}
	var behind []fleet.HostID
	changes := false
	for _, instance := range r.target.Instances {
		if changes = changes || instance.Image != image.ID; r.survey.Firmware[instance.Placement.Host].TooOldFor(image.MacOS()) {
			behind = append(behind, instance.Placement.Host)
		}
	}
	switch {
	case len(behind) > 0 && r.op.Refresh.Request.Strategy == fleet.Swap:
		return fail("leave out --strategy swap", "The firmware of %s cannot boot macOS %s, and only a scrub updates it.", fleet.List(behind), image.MacOS())
	case len(behind) > 0:
		return warn("allow time for the scrubs, which update it", "The firmware of %s cannot boot macOS %s, so those members are replaced instead of swapped.", fleet.List(behind), image.MacOS())
	case image.MacOS() != "":
		return ok("No member's host is known to be too old for macOS %s.", image.MacOS())
	case !changes:
		return ok("No member is to boot another image than it does now.")
	}
	return warn(fmt.Sprintf("aws ec2 create-tags --resources %s --tags Key=%s,Value=VERSION", image.ID, fleet.TagMacOS),
		"It could not be checked, since %s does not say which macOS it has.", image.ID)
}

func (r *nextRefresh) hostQuota(ctx context.Context) Finding {
	if !r.setup.OnHost() || r.setup.Type == "" {
		return ok("The group names no type that needs a Dedicated Host.")
	}
	family := fleet.Family(r.setup.Type)
	quota, err := lookup.HostQuota(ctx, r.Cloud.Config(), family)
	if err != nil {
		return notChecked("The host quota", err, "servicequotas:ListServiceQuotas and servicequotas:ListAWSDefaultServiceQuotas")
	}
	if quota.Code == "" {
		return warn("look for it in the Service Quotas console", "It could not be checked, since Service Quotas lists no %q.", quota.Name)
	}
	held := len(r.survey.Hosts.Where(func(h fleet.HostView) bool {
		return h.Readiness != fleet.Released && (h.Family == family || fleet.Family(h.Type) == family)
	}))
	standing := fmt.Sprintf("The account holds %d of the %d that %q allows", held, quota.Hosts, quota.Name)
	raise := func(more int) string {
		return fmt.Sprintf("aws service-quotas request-service-quota-increase --service-code ec2 --quota-code %s --desired-value %d", quota.Code, held+more)
	}
	refresh, asked := r.refresh, true
	if refresh == nil {
		// If it is refused for want of consent, the quota may be the next obstacle.
		consenting := *r.op.Refresh
		consenting.Request.MaxNewHosts, asked = fleet.MaxHosts, false
		if refresh, _ = r.planLicensed(&asg.Operation{Header: r.op.Header, Refresh: &consenting}); refresh == nil {
			return ok("%s.", standing)
		}
	}
	switch supply, free := refresh.Supply, max(0, quota.Hosts-held); {
	case supply.Needed > free:
		return fail(raise(supply.Needed), "%s, and the refresh needs %d more.", standing, supply.Needed)
	case asked && supply.Wanted > free:
		return warn(raise(supply.Wanted), "%s. The refresh would buy %d more, and will be slower without.", standing, supply.Wanted)
	case asked && supply.Wanted > 0:
		return ok("%s, and the refresh would buy %d more.", standing, supply.Wanted)
	case asked:
		return ok("%s, and the refresh would buy none.", standing)
	}
	return ok("%s.", standing)
}

func (r *nextRefresh) room(context.Context) Finding {
	group, request := r.target.Group, r.op.Refresh.Request
	switch {
	case r.refusal != nil && r.refusal.Code == fleet.NoCapacity:
		return r.failure("", r.refusal)
	case r.refusal != nil:
		return warn(fixRefusal, "It could not be checked, since the refresh is refused for another reason first.")
	}
	var protected, standby []fleet.InstanceID
	serving := 0
	for _, member := range group.Members {
		if member.InService() && !member.Unhealthy && r.survey.Health[member.ID] == fleet.Passing {
			serving++
		}
		switch _, outdated := r.refresh.Todo[member.ID]; {
		case !outdated:
		case member.Standby() && request.Standby == asg.PolicyWait:
			standby = append(standby, member.ID)
		case !member.Standby() && member.Protected && request.Protected == asg.PolicyWait:
			protected = append(protected, member.ID)
		}
	}
	desired := r.refresh.Overrides.Owner.Desired
	floor := request.Floor(desired)
	counts := fmt.Sprintf("%d of %d are in service, and the floor is %d", serving, desired, floor)
	findings := []Finding{ok("%s, so %d can be out at a time.", counts, serving-floor)}
	switch {
	case desired == 0:
		findings[0] = ok("The group is empty.")
	case serving > floor:
	case floor >= desired && serving >= desired:
		findings[0] = ok("%s, so extra members are launched first.", counts)
	default:
		findings[0] = warn("bring the other members back into service, or lower --min-healthy", "%s, so no healthy member can be taken out until more are.", counts)
	}
	if len(protected) > 0 {
		findings = append(findings, fail("lift the protection, or use --protected refresh or ignore", "The refresh would wait for the scale-in protection of %s to end.", fleet.List(protected)))
	}
	if len(standby) > 0 {
		findings = append(findings, fail("return them to service, or use --standby terminate or ignore", "The refresh would wait for %s to leave Standby.", fleet.List(standby)))
	}
	return worst(findings...)
}
