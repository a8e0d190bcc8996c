package client

import (
	"context"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
)

// An OfferingsQuery asks where some types are offered, and which subnets of a VPC can take them.
type OfferingsQuery struct {
	Types, Zones []string
	VPC          string
	// A subnet needs SubnetTags with their values, and SubnetKeys with any.
	SubnetTags fleet.Tags
	SubnetKeys []string
	// MaxSubnets, unless 0, keeps so many, each in another zone.
	MaxSubnets int
}

// Offerings answers a query. forAll are the subnets that can take every type; nil without a VPC.
func (c *Client) Offerings(ctx context.Context, query OfferingsQuery) (offerings []fleet.Offering, forAll []string, err error) {
	if offerings, err = c.Allocator.Offerings(ctx, query.Types, query.Zones, false); err != nil || query.VPC == "" {
		return offerings, nil, err
	}
	subnets, err := c.Cloud.Subnets(ctx, query.VPC)
	if err != nil {
		return nil, nil, err
	}
	subnets = slices.DeleteFunc(subnets, func(subnet fleet.Subnet) bool {
		return slices.ContainsFunc(slices.Concat(query.SubnetKeys, query.SubnetTags.Keys()), func(key string) bool {
			return !subnet.Tags.Has(key) || query.SubnetTags.Has(key) && subnet.Tags[key] != query.SubnetTags[key]
		})
	})
	for i, offering := range offerings {
		for _, subnet := range fleet.SubnetsForAll([]string{offering.Type}, offerings, subnets, query.MaxSubnets) {
			if subnet.Zone == offering.Zone {
				offerings[i].Subnets = append(offerings[i].Subnets, subnet.ID)
			}
		}
	}
	forAll = []string{}
	for _, subnet := range fleet.SubnetsForAll(query.Types, offerings, subnets, query.MaxSubnets) {
		forAll = append(forAll, subnet.ID)
	}
	return offerings, forAll, nil
}
