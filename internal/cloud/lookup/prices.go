package lookup

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	"github.com/aws/aws-sdk-go-v2/service/pricing/types"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/fleet"
)

// pricingRegion has an endpoint of the Pricing API, which serves the prices of all.
const pricingRegion = "us-east-1"

// pricePatience bounds a look-up, in real time. A price is a courtesy, and
// many networks and roles cannot reach the Pricing API.
const pricePatience = 4 * time.Second

// Prices are in USD: the configuration's, else AWS's On-Demand ones, else 0.
type Prices struct {
	AWS        aws.Config
	Configured config.Prices

	known       map[string]span
	unreachable bool
}

// Host is the price of a host for an hour.
func (p *Prices) Host(ctx context.Context, instanceType string) float64 {
	if price, ok := p.Configured.Hosts[instanceType]; ok {
		return price
	}
	// A host is listed under its family.
	return p.listed(ctx, "Dedicated Host", "instanceType", fleet.Family(instanceType), "Hrs").most
}

// Volume is the price of a GiB for a month.
func (p *Prices) Volume(ctx context.Context, volumeType string) float64 {
	if price, ok := p.Configured.Volumes[volumeType]; ok {
		return price
	}
	return p.listed(ctx, "Storage", "volumeApiName", volumeType, "GB-Mo").most
}

// Initialization is the price of loading a GiB at a rate. A Region lists one product for each of the two tiers.
func (p *Prices) Initialization(ctx context.Context, rate fleet.InitRate) float64 {
	if rate == 0 {
		return 0
	}
	tiers := p.listed(ctx, "ProvisionedRateVolumeInitialization", "servicecode", "AmazonEC2", "G")
	if rate.UpperTier() {
		return tiers.most
	}
	return tiers.least
}

// A span is the lowest and the highest of the prices above 0 that are listed for something.
type span struct{ least, most float64 }

func (p *Prices) listed(ctx context.Context, family, field, value, unit string) span {
	if price, ok := p.known[value]; ok || p.unreachable {
		return price
	}
	ctx, cancel := context.WithTimeout(ctx, pricePatience)
	defer cancel()
	price, err := p.ask(ctx, family, field, value, unit)
	if p.known == nil {
		p.known = map[string]span{}
	}
	p.known[value], p.unreachable = price, err != nil
	return price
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

func (p *Prices) ask(ctx context.Context, family, field, value, unit string) (price span, err error) {
	match := func(field, value string) types.Filter {
		return types.Filter{Type: types.FilterTypeTermMatch, Field: &field, Value: &value}
	}
	client := pricing.NewFromConfig(p.AWS, func(o *pricing.Options) { o.Region = pricingRegion })
	input := &pricing.GetProductsInput{
		ServiceCode: aws.String("AmazonEC2"),
		Filters:     []types.Filter{match("productFamily", family), match("regionCode", p.AWS.Region), match(field, value)},
	}
	for pages := pricing.NewGetProductsPaginator(client, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return span{}, err
		}
		for _, entry := range page.PriceList {
			var listed product
			if json.Unmarshal([]byte(entry), &listed) != nil {
				continue
			}
			for _, term := range listed.Terms.OnDemand {
				for _, dimension := range term.PriceDimensions {
					// Entries for capacity that is paid for elsewhere are listed at 0.
					if usd, err := strconv.ParseFloat(dimension.PricePerUnit.USD, 64); err == nil && usd > 0 && strings.HasPrefix(strings.ToLower(dimension.Unit), strings.ToLower(unit)) {
						price = span{min(cmp.Or(price.least, usd), usd), max(price.most, usd)}
					}
				}
			}
		}
	}
	return price, nil
}
