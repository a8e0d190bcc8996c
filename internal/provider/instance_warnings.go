package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/job"
	"github.com/macwarden/macwarden/internal/fleet/operation"
)

// anyMac stands for a type that is not yet known. All but the first family take the same times.
const anyMac = "mac2.metal"

func jobSpends(j *job.Job) string {
	if slices.Contains(j.Route, operation.PhaseAllocate) {
		return spends(1, 0, j.Want.Type)
	} else if j.MayBuyHost() {
		return spends(0, j.Search.Purchase.Consent, j.Want.Type)
	}
	return spends(0, 0, j.Want.Type)
}

// describeLaunch says nothing of a launch onto a host that is ready.
func (p *instancePlan) describeLaunch(ctx context.Context, c *client.Client, plan client.Plan) {
	j, forecast := plan.Job, takes(c.Forecast(ctx, plan))
	switch summary := fleet.Capital(p.subject()); {
	case slices.Contains(j.Route, operation.PhaseAllocate):
		p.warn(summary+" needs a new host", jobSpends(j), "It comes into service in "+forecast+".")
	case j.Search.SpareReady || !j.Want.OnHost:
	case len(j.Search.Reserved) > 0:
		p.warn(summary+" waits for a host", fmt.Sprintf("%s is not ready yet. The Mac comes into service in at most %s.", j.Search.Reserved[0], forecast), jobSpends(j))
	default:
		p.warn(summary+" waits for a host that is in use", fmt.Sprintf("Each host that it may use is taken. The apply waits up to %s for one to come free and be scrubbed.", plan.Draft.Head().Timing.Timeout), jobSpends(j))
	}
}

func (p *instancePlan) describeChange(ctx context.Context, c *client.Client, plan client.Plan) {
	j, forecast, subject := plan.Job, takes(c.Forecast(ctx, plan)), fleet.Capital(p.subject())
	if j.OnlyStarts {
		p.warn(subject+" is started", fmt.Sprintf("%s is %s. Starting it takes %s.", j.Old.ID, j.Old.State, forecast), jobSpends(j))
		return
	}
	downtime, builds, losses := "It is out of service for "+forecast+".", "", ""
	if j.Strategy == fleet.Surge || !j.Old.State.Up() {
		downtime = "That takes " + forecast + ", and adds no downtime."
	}
	if j.Documents.Drain == "" && j.Old.State.Up() {
		builds = fmt.Sprintf("A running build will be ended, since it has no %s tag.", fleet.TagDrain)
	}
	if len(j.Losses()) > 0 {
		losses = "It loses " + strings.Join(j.Losses(), "; ") + "."
	}
	p.warn(fmt.Sprintf("%s is changed by a %s", subject, j.Strategy), fmt.Sprintf("%s takes a %s, because %s.", j.Old.ID, j.Strategy, j.Because),
		downtime, jobSpends(j), initCost(c.InitCost(ctx, plan)), losses, builds, lines(j.Warnings...), p.recordsAtRisk(c))
}

func (p *instancePlan) describeReplacement() string {
	usual := fleet.UsualDurations(cmp.Or(p.Type.ValueString(), p.prior.CurrentType.ValueString(), anyMac))
	return lines("The old Mac is drained and terminated, with its root volume and any data volume that is deleted on termination.",
		fmt.Sprintf("None is in service for about %s with a spare host, and otherwise for about %s.", fleet.Span(usual.Terminate+usual.Boot), fleet.Span(usual.Terminate+usual.Scrub+usual.Boot)))
}

// describeUndecided is for a change whose template version is made by the same apply, as it usually is. A provider is not shown other resources.
func (p *instancePlan) describeUndecided() {
	usual := fleet.UsualDurations(cmp.Or(p.Type.ValueString(), p.prior.CurrentType.ValueString(), anyMac))
	outage := func(leaving time.Duration) string {
		return fmt.Sprintf("out of service for about %s with a spare host, and otherwise for about %s", fleet.Span(leaving+usual.Boot), fleet.Span(leaving+usual.Scrub+usual.Boot))
	}
	swap, move, replace := "a swap, out of service for about "+fleet.Span(usual.Swap), "a move, "+outage(usual.Stop), "a replace, "+outage(usual.Terminate)
	ways := lines("If only the image changes, that is "+swap+".", "If only the type or the host changes, that is "+move+".", "New tags or security groups need no downtime.", "Anything else is "+replace+".")
	if asked, fixed := map[fleet.Strategy]string{fleet.Swap: swap, fleet.Move: move, fleet.Replace: replace, fleet.Surge: "a surge, with no downtime"}[p.change().Strategy]; fixed {
		ways = "Any change but of tags and security groups is " + asked + ". One that cannot be made so is refused."
	}
	p.warn(fleet.Capital(p.subject())+" may go out of service", "Its template version or its hosts are not known until the apply.", ways, maySpend(p.MaxNewHosts),
		"To learn which it is, give this plan to: macwarden plan terraform")
}

func (p *instancePlan) warnOfDestruction(ctx context.Context) {
	c, mac, err := p.find(ctx, p.prior.wanted(p.prior))
	// Whatever stands in the way, the apply reports it.
	if err != nil || mac.Instance.ID == "" {
		return
	}
	instance := mac.Instance
	builds, host := fmt.Sprintf("%s is terminated at once, with any build that it is running, since it has no %s tag.", instance.ID, fleet.TagDrain), ""
	if drain := instance.Tags[fleet.TagDrain]; drain != "" {
		builds = fmt.Sprintf("%s is drained with %s, and then terminated.", instance.ID, drain)
	}
	if own := instance.Placement.Host; own != "" {
		host = fmt.Sprintf("Its host %s is then scrubbed, and stays allocated.", own)
		if hosts, err := c.Watcher.View(ctx, 0); err == nil && slices.ContainsFunc(hosts, func(h fleet.HostView) bool { return h.ID == own && h.BoughtByUs }) {
			host = stillBilled(own)
		}
	}
	p.warn(fleet.Capital(p.prior.subject())+" is terminated", builds, host)
}
