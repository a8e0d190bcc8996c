package cloud

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/macwarden/macwarden/internal/fleet"
)

// AddressPool lists the Elastic IPs whose TagAddresses is name, in order of id. A free one has no Interface.
func (a *Account) AddressPool(ctx context.Context, name string) ([]fleet.Address, error) {
	out, err := a.ec2.DescribeAddresses(ctx, &ec2.DescribeAddressesInput{Filters: where("tag:"+fleet.TagAddresses, name)})
	if err != nil {
		return nil, err
	}
	var pool []fleet.Address
	for _, address := range out.Addresses {
		// A filter takes * and ? for wildcards.
		if tagsFrom(address.Tags)[fleet.TagAddresses] == name {
			pool = append(pool, fleet.Address{
				Allocation: aws.ToString(address.AllocationId), PublicIP: aws.ToString(address.PublicIp), Interface: fleet.InterfaceID(aws.ToString(address.NetworkInterfaceId)),
			})
		}
	}
	slices.SortFunc(pool, func(a, b fleet.Address) int { return strings.Compare(a.Allocation, b.Allocation) })
	return pool, nil
}
