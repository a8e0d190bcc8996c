package steps

import (
	"context"
	"time"
)

// pricePatience bounds a look-up, in real time. A price is a courtesy, and
// many networks and roles cannot reach the Pricing API.
const pricePatience = 4 * time.Second

// HostPrice is the price of a host for an hour in USD: the configuration's, else AWS's, else 0.
func (s *Steps) HostPrice(ctx context.Context, instanceType string) float64 {
	return s.price(ctx, s.Config.Prices.Hosts, instanceType, s.Cloud.HostPrice)
}

// VolumePrice is the same for a GiB for a month.
func (s *Steps) VolumePrice(ctx context.Context, volumeType string) float64 {
	return s.price(ctx, s.Config.Prices.Volumes, volumeType, s.Cloud.VolumePrice)
}

func (s *Steps) price(ctx context.Context, configured map[string]float64, name string, ask func(context.Context, string) (float64, error)) float64 {
	if price, ok := configured[name]; ok {
		return price
	}
	if price, ok := s.prices[name]; ok || s.noPricing {
		return price
	}
	ctx, cancel := context.WithTimeout(ctx, pricePatience)
	defer cancel()
	price, err := ask(ctx, name)
	if s.prices == nil {
		s.prices = map[string]float64{}
	}
	s.prices[name], s.noPricing = price, err != nil
	return price
}
