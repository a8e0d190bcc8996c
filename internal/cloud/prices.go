package cloud

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	"github.com/aws/aws-sdk-go-v2/service/pricing/types"

	"github.com/macwarden/macwarden/internal/fleet"
)

// pricingRegion has an endpoint of the Pricing API, which serves the prices of all.
const pricingRegion = "us-east-1"

// HostPrice is the On-Demand price of a host for an hour in USD; 0 if AWS lists none.
func (a *Account) HostPrice(ctx context.Context, instanceType string) (float64, error) {
	// A host is listed under its family.
	return a.price(ctx, "Dedicated Host", "instanceType", fleet.Family(instanceType), "Hrs")
}

// VolumePrice is the price of a GiB for a month in USD; 0 if AWS lists none.
func (a *Account) VolumePrice(ctx context.Context, volumeType string) (float64, error) {
	return a.price(ctx, "Storage", "volumeApiName", volumeType, "GB-Mo")
}

// A product is the part of a price list entry that we read.
type product struct {
	Terms struct {
		OnDemand map[string]struct {
			PriceDimensions map[string]struct {
				Unit         string
				PricePerUnit struct{ USD string }
			}
		}
	}
}

func (a *Account) price(ctx context.Context, family, field, value, unit string) (price float64, err error) {
	match := func(field, value string) types.Filter {
		return types.Filter{Type: types.FilterTypeTermMatch, Field: text(field), Value: text(value)}
	}
	client := pricing.NewFromConfig(a.config, func(o *pricing.Options) { o.Region = pricingRegion })
	input := &pricing.GetProductsInput{
		ServiceCode: aws.String("AmazonEC2"),
		Filters:     []types.Filter{match("productFamily", family), match("regionCode", a.Region), match(field, value)},
	}
	err = eachPage(ctx, pricing.NewGetProductsPaginator(client, input), func(page *pricing.GetProductsOutput) {
		for _, entry := range page.PriceList {
			var p product
			if json.Unmarshal([]byte(entry), &p) != nil {
				continue
			}
			for _, term := range p.Terms.OnDemand {
				for _, dimension := range term.PriceDimensions {
					// Entries for capacity that is paid for elsewhere are listed at 0.
					if usd, err := strconv.ParseFloat(dimension.PricePerUnit.USD, 64); err == nil && strings.HasPrefix(strings.ToLower(dimension.Unit), strings.ToLower(unit)) {
						price = max(price, usd)
					}
				}
			}
		}
	})
	return price, err
}
