package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/macwarden/macwarden/internal/fleet"
)

// A placement is where the plan puts an instance type. Only AWS can say whether it is offered there.
type placement struct {
	header
	instanceType string
	// subnets exist already. zones are names or ids.
	subnets, zones []string
	// perhaps is set if it may go to only some of them.
	perhaps bool
}

// withNewSubnets adds the subnets whose ids are not yet known, by their zones. It reports whether all could be found.
func (r *reviewer) withNewSubnets(p *placement, argument string, one bool) bool {
	from, _ := r.sourcesOf(p.header, argument, "aws_subnet")
	if one {
		from = from.created()
	}
	zones := []string{}
	for _, s := range r.subnets.at(from.resources) {
		zones = append(zones, cmp.Or(s.After.Zone, s.After.ZoneID))
	}
	p.zones, p.perhaps = present(zones), from.open || one && len(present(zones)) > 1
	return from.known() && !slices.Contains(zones, "")
}

func (r *reviewer) placeInstance(c *change[instance], instanceType string) {
	p := placement{header: c.header, instanceType: instanceType, subnets: present([]string{c.After.Subnet}), zones: present([]string{c.After.Zone})}
	switch host := r.hosts.byName[c.After.Host]; {
	case instanceType == "":
		return
	case len(p.subnets) > 0:
		p.zones = nil // It is the subnet's.
	case len(p.zones) > 0:
	case host != nil && host.After.Zone != "":
		p.zones = []string{host.After.Zone}
	default:
		// With no subnet, its host or else EC2 chooses a zone that has the type.
		if from, given := r.sourcesOf(c.header, "subnet_id", "aws_subnet"); given && (from.open || len(from.resources) > 0) && !r.withNewSubnets(&p, "subnet_id", true) {
			r.unchecked(c.header, "its zone was not checked, because the plan does not show which subnet it gets")
			return
		}
	}
	r.place(p)
}

func (r *reviewer) placeHost(c *change[host]) {
	switch {
	case c.After.takes() == "" && c.After.Family != "":
		r.unchecked(c.header, "its zone was not checked, because AWS lists offerings by type and not for the family %s", c.After.Family)
	case c.After.takes() == "" || c.After.Zone == "":
		r.unchecked(c.header, "its zone was not checked, because that or its type is not yet known")
	default:
		r.place(placement{header: c.header, instanceType: c.After.takes(), zones: []string{c.After.Zone}})
	}
}

func (r *reviewer) placeGroup(c *change[group], types []string) {
	p := placement{header: c.header, subnets: present(c.After.Subnets)}
	_, given := r.sourcesOf(c.header, "vpc_zone_identifier", "aws_subnet")
	switch zones := present(c.After.Zones); {
	case len(types) == 0:
	case c.unknown("vpc_zone_identifier") && (given || len(zones) == 0):
		if !r.withNewSubnets(&p, "vpc_zone_identifier", false) {
			r.unchecked(c.header, "not all of its zones were checked, because the plan does not show which subnets it gets")
		}
	case len(p.subnets) == 0:
		// With subnets they follow from those, and may be the old ones'.
		p.zones = zones
	}
	for _, p.instanceType = range types {
		r.place(p)
	}
}

func (r *reviewer) place(p placement) {
	if len(p.subnets)+len(p.zones) > 0 {
		r.placements = append(r.placements, p)
	}
}

// checkPlacements asks each Region about all of its placements at once.
func (r *reviewer) checkPlacements(ctx context.Context) error {
	var places []place
	byPlace := map[place][]placement{}
	for _, p := range r.placements {
		at := r.placeOf(p.header, p.zones...)
		if byPlace[at] == nil {
			places = append(places, at)
		}
		byPlace[at] = append(byPlace[at], p)
	}
	for _, at := range places {
		known, err := r.readRegion(ctx, at, byPlace[at])
		if _, skipped := errors.AsType[notAsked](err); err != nil && !skipped && (r.aws.Closed == nil || !r.aws.Closed(ctx, at.region, err)) {
			return err
		}
		for _, p := range byPlace[at] {
			if err != nil {
				r.unchecked(p.header, "whether %s is offered there was not checked, because %s", p.instanceType, r.why(err))
			} else {
				r.check(p, known)
			}
		}
	}
	return nil
}

// A region is what AWS says of one.
type region struct {
	// zoneOf gives a zone's name by that name, by its id, and by the id of a subnet.
	zoneOf    map[string]string
	offerings []fleet.Offering
}

func (r *reviewer) readRegion(ctx context.Context, at place, placements []placement) (region, error) {
	known := region{zoneOf: map[string]string{}}
	account, err := r.accountOf(ctx, at)
	if err != nil {
		return known, err
	}
	var types, ids []string
	for _, p := range placements {
		types, ids = append(types, p.instanceType), append(ids, p.subnets...)
	}
	if known.offerings, err = account.Offerings(ctx, present(types)...); err != nil {
		return known, err
	}
	zones, _ := account.Zones(ctx) // Without the right to list them, only a zone's id is lost.
	for _, offering := range known.offerings {
		zones = append(zones, fleet.Zone{Name: offering.Zone})
	}
	for _, zone := range zones {
		if known.zoneOf[zone.Name], known.zoneOf[zone.ID] = zone.Name, zone.Name; !strings.HasPrefix(zone.Name, at.region) {
			return known, notAsked(fmt.Sprintf("it is in %s, and the endpoint answers for the Region of %s", at.region, zone.Name))
		}
	}
	subnets, err := account.SubnetsByID(ctx, present(ids)...)
	for _, subnet := range subnets {
		known.zoneOf[subnet.ID] = subnet.Zone
	}
	return known, err
}

func (r *reviewer) check(p placement, known region) {
	var offered, lacking []string
	for _, offering := range known.offerings {
		if offering.Type == p.instanceType {
			offered = append(offered, offering.Zone)
		}
	}
	for _, where := range slices.Concat(p.zones, p.subnets) {
		switch zone := cmp.Or(known.zoneOf[where], where); {
		case slices.Contains(offered, zone):
		case zone != where:
			lacking = append(lacking, fmt.Sprintf("%s (%s)", zone, where))
		case known.zoneOf[where] != "" || regionPattern.MatchString(where):
			lacking = append(lacking, zone)
		default:
			r.unchecked(p.header, "this account and Region have no %s", where)
		}
	}
	alternative := "No zone of this Region offers it; choose another type."
	if len(offered) > 0 {
		alternative = fmt.Sprintf("It is offered in %s; the subnets module lists the subnets there.", fleet.List(offered))
	}
	switch {
	case len(lacking) == 0:
	case p.perhaps && len(lacking) < len(p.zones)+len(p.subnets):
		r.unchecked(p.header, "%s is not offered in %s, and the plan does not show whether it goes there", p.instanceType, fleet.List(lacking))
	default:
		r.found(p.header, NotOffered, false, fmt.Sprintf("%s is not offered in %s, so a launch there will fail.", p.instanceType, fleet.List(lacking)), alternative)
	}
}
