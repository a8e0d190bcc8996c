package account

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	pricingtypes "github.com/aws/aws-sdk-go-v2/service/pricing/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

// A priced thing is one product of the Pricing API, with its On-Demand price.
type priced struct {
	productFamily string
	attributes    map[string]string
	unit          string
	usd           float64
}

// priceList holds what the scenario gives, and no real price.
func (a *Account) priceList() []priced {
	var list []priced
	hosts, volumes := a.scenario.Prices.Hosts, a.scenario.Prices.Volumes
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		// The price list knows a host by its family.
		list = append(list, priced{"Dedicated Host", map[string]string{
			"instanceType": family(name), "tenancy": "Host", "usagetype": "HostUsage:" + family(name), "operation": "RunInstances",
		}, "Hrs", hosts[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(volumes)) {
		list = append(list, priced{"Storage", map[string]string{"volumeApiName": name, "usagetype": "EBS:VolumeUsage." + name}, "GB-Mo", volumes[name]})
	}
	for _, p := range list {
		p.attributes["regionCode"], p.attributes["servicecode"], p.attributes["locationType"] = a.region, "AmazonEC2", "AWS Region"
	}
	return list
}

func (p priced) matches(filters []pricingtypes.Filter) (bool, error) {
	matches := true
	for _, filter := range filters {
		if filter.Type != pricingtypes.FilterTypeTermMatch && filter.Type != pricingtypes.FilterTypeEquals {
			return false, wire.Errorf("InvalidParameterException", "The simulator does not model the filter type %s.", filter.Type)
		}
		value := p.attributes[aws.ToString(filter.Field)]
		switch aws.ToString(filter.Field) {
		case "productFamily":
			value = p.productFamily
		case "termType":
			value = "OnDemand"
		case "instanceType", "tenancy", "usagetype", "operation", "volumeApiName", "regionCode", "servicecode", "locationType":
		default:
			return false, wire.Errorf("InvalidParameterException", "The simulator does not model the field %s.", aws.ToString(filter.Field))
		}
		matches = matches && strings.EqualFold(value, aws.ToString(filter.Value))
	}
	return matches, nil
}

func (p priced) document(sku string) string {
	dimension := detail{"unit": p.unit, "description": "A simulated price", "pricePerUnit": detail{"USD": strconv.FormatFloat(p.usd, 'f', 10, 64)}}
	encoded, _ := json.Marshal(detail{ // Strings always marshal.
		"serviceCode": "AmazonEC2",
		"product":     detail{"sku": sku, "productFamily": p.productFamily, "attributes": p.attributes},
		"terms":       detail{"OnDemand": detail{sku + ".TERM": detail{"sku": sku, "priceDimensions": detail{sku + ".TERM.RATE": dimension}}}},
	})
	return string(encoded)
}

func (a *Account) getProducts(_ *wire.Call, in *pricing.GetProductsInput) (*pricing.GetProductsOutput, error) {
	if aws.ToString(in.ServiceCode) != "AmazonEC2" {
		return nil, wire.Errorf("InvalidParameterException", "The simulator has prices for AmazonEC2 only.")
	}
	var all []string
	for n, p := range a.priceList() {
		matches, err := p.matches(in.Filters)
		if err != nil {
			return nil, err
		}
		if matches {
			all = append(all, p.document("SIMULATED"+strconv.Itoa(n)))
		}
	}
	found, next, err := pageOf(all, pageRule{1, 100, 100}, in.MaxResults, in.NextToken)
	return &pricing.GetProductsOutput{FormatVersion: new("aws_v1"), PriceList: found, NextToken: next}, err
}
