package terraform

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
)

// A groupChange has the Mac type that a group runs before and after the apply, where it runs one.
type groupChange struct {
	*change[group]
	oldMac, newMac string
}

func macAmong(types []string) string {
	if i := slices.IndexFunc(types, fleet.IsMac); i >= 0 {
		return types[i]
	}
	return ""
}

func (r *reviewer) reviewGroups(ctx context.Context) {
	var macGroups []groupChange
	for _, c := range r.groups.all {
		if g := r.readGroup(ctx, c); g.oldMac+g.newMac != "" {
			macGroups = append(macGroups, g)
		}
	}
	told := map[*change[group]]bool{}
	for _, g := range macGroups {
		if g.does("update") {
			r.reviewRefresh(g)
			r.reviewShrinking(g)
		}
		i := slices.IndexFunc(macGroups, func(old groupChange) bool {
			return old.losesMacs() && old.oldMac == g.newMac && !told[old.change] && (old.change == g.change || !old.replaced() && !g.losesMacs())
		})
		if g.does("create") && i >= 0 {
			r.reviewSuccessor(macGroups[i], g)
			told[macGroups[i].change] = true
		}
	}
	for _, g := range macGroups {
		if g.losesMacs() && !told[g.change] && (!g.createsFirst() || !g.After.isAwaited()) {
			r.found(g.header, Terminate, true, fmt.Sprintf("Deleting the group %q terminates all of its Macs at once.", g.Before.Name),
				r.word(advice.New("Keep the group under its name and address, and change its Macs with: %s", advice.On(advice.Refresh, g.Before.Name))))
		}
	}
}

// readGroup also has a group's zones checked, if it gets new ones or a new type.
func (r *reviewer) readGroup(ctx context.Context, c *change[group]) groupChange {
	untouched := !c.written() && !c.does("delete")
	// On "$Latest" a group changes with its template, although the plan does not say so.
	if untouched && (c.does("forget") || !slices.ContainsFunc(r.templates.all, changesType)) {
		return groupChange{change: c}
	}
	var before, after []string
	var errBefore, errAfter error
	if !slices.Equal(c.actions, []string{"create"}) {
		before, errBefore = typesOf(ctx, c, c.Before, r.launchBefore)
	}
	if c.written() || untouched {
		after, errAfter = typesOf(ctx, c, c.After, r.launchAfter)
	}
	switch err := cmp.Or(errAfter, errBefore); {
	case untouched && slices.Equal(before, after):
		return groupChange{change: c}
	case err != nil:
		r.unchecked(c.header, "its zones, and what becomes of any Macs in it, were not checked, because %s", r.why(err))
	}
	r.placeGroup(c, after)
	return groupChange{c, macAmong(before), macAmong(after)}
}

func changesType(t *change[template]) bool { return t.does("update") && t.Before.Type != t.After.Type }

func (g groupChange) losesMacs() bool {
	return g.does("delete") && g.oldMac != "" && (g.Before.Desired == nil || *g.Before.Desired > 0)
}

// isAwaited reports whether the provider waits for a new group to have members before it goes on.
func (g group) isAwaited() bool {
	return strings.Trim(g.WaitsFor, "hms") != "0" && (g.Min > 0 || g.Desired != nil && *g.Desired > 0)
}

// reviewSuccessor is for a new group that needs the hosts of one that is deleted.
func (r *reviewer) reviewSuccessor(old, g groupChange) {
	alternative := advice.New("Keep the group, with a name that does not change, and give it the new template with: %s", advice.On(advice.Refresh, old.Before.Name))
	if old.change != g.change {
		alternative = advice.New("If it is %s under a new address, add a moved block. %s", old.Address, alternative)
	}
	if g.createsFirst() && g.After.isAwaited() {
		r.found(g.header, Scrub, false, fmt.Sprintf("With create_before_destroy the new group launches while %q still holds its hosts. It needs as many spare or newly billed hosts, or the apply will fail.", old.Before.Name), r.word(alternative))
		return
	}
	r.found(g.header, Scrub, true, fmt.Sprintf("Deleting the group %q terminates all of its Macs at once, and their hosts are scrubbed for up to %s. The new group can launch nothing on them until then.",
		old.Before.Name, scrubTime(old.oldMac)), r.word(alternative))
}

// reviewRefresh follows the provider: a refresh starts when the block that names
// the template changes, which "$Latest" never does (G9), or when one of its triggers does.
func (r *reviewer) reviewRefresh(g groupChange) {
	tags := fleet.Tags{}
	for _, tag := range g.After.Tags {
		tags[tag.Key] = tag.Value
	}
	if len(g.After.Refreshes) == 0 || (fleet.Group{Tags: tags}).RefreshesItself() {
		return
	}
	causes := g.changed(present(append([]string{"launch_configuration", "launch_template", "mixed_instances_policy"}, g.After.Refreshes[0].Triggers...))...)
	if len(causes) == 0 {
		return
	}
	r.found(g.header, Refresh, true,
		fmt.Sprintf("The change of %s starts its instance_refresh, which terminates Macs whose hosts are then scrubbed for up to %s. With no spare host it fails after an hour without progress, and Terraform will not say so.",
			fleet.List(causes), scrubTime(cmp.Or(g.oldMac, g.newMac))),
		r.word(advice.New("Remove instance_refresh, and add a macwarden_refresh or run: %s. Or deploy the stack and tag the group %s=true and %s=auto, so that it takes the refresh over.",
			advice.On(advice.Refresh, g.Before.Name), fleet.TagManaged, fleet.TagRefresh)))
}

// reviewShrinking is for the updates after which Auto Scaling itself terminates members.
func (r *reviewer) reviewShrinking(g groupChange) {
	if g.oldMac == "" || g.Before.Desired != nil && *g.Before.Desired == 0 {
		return
	}
	drain := r.word(advice.New("So that their builds can finish, first hand the group to the stack with: %s", advice.On(advice.Adopt, g.Before.Name)))
	if was := g.Before.Desired; was != nil {
		if size := min(*cmp.Or(g.After.Desired, was), *cmp.Or(g.After.Max, was)); size < *was {
			r.found(g.header, Terminate, size == 0, fmt.Sprintf("The group goes from %d Macs to %d. Auto Scaling chooses which to terminate, whether or not they are building.", *was, size),
				"If a scaler owns the size, put desired_capacity under ignore_changes. "+drain)
		}
	}
	dropped := slices.DeleteFunc(slices.Clone(g.Before.Subnets), func(id string) bool { return slices.Contains(g.After.Subnets, id) })
	switch {
	case len(dropped) == 0:
	case len(g.After.Subnets) == 0 && g.unknown("vpc_zone_identifier"):
		r.unchecked(g.header, "whether it loses a subnet that has Macs was not checked, because its subnets are not yet known")
	default:
		r.found(g.header, Terminate, len(dropped) == len(g.Before.Subnets), fmt.Sprintf("The group loses %s, so Auto Scaling may terminate the Macs there and launch others, which need hosts of their own.", fleet.List(dropped)), drain)
	}
}
