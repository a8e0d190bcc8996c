package terraform_test

import (
	"context"
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
)

const plainImage, soldImage = "ami-0bbbbbbbbbbbbbbb2", "ami-0ccccccccccccccc3"

// A region has two zones and a subnet in each. In us-east-1 only the first has Macs.
type region string

func (region) ID(context.Context) (string, error) { return "111122223333", nil }

func (r region) Zones(context.Context) ([]fleet.Zone, error) {
	return []fleet.Zone{{Name: string(r) + "a", ID: "use1-az1"}, {Name: string(r) + "b", ID: "use1-az2"}}, nil
}

func (r region) Offerings(_ context.Context, types ...string) (offerings []fleet.Offering, _ error) {
	for _, name := range types {
		if offerings = append(offerings, fleet.Offering{Type: name, Zone: string(r) + "a"}); !fleet.IsMac(name) || r != "us-east-1" {
			offerings = append(offerings, fleet.Offering{Type: name, Zone: string(r) + "b"})
		}
	}
	return offerings, nil
}

func (r region) SubnetsByID(context.Context, ...string) ([]fleet.Subnet, error) {
	return []fleet.Subnet{{ID: "subnet-a", Zone: string(r) + "a"}, {ID: "subnet-b", Zone: string(r) + "b"}}, nil
}

func (region) Image(_ context.Context, id fleet.ImageID) (*fleet.Image, error) {
	if !slices.Contains([]fleet.ImageID{"ami-0aaaaaaaaaaaaaaa1", plainImage, soldImage}, id) {
		return nil, nil
	}
	return &fleet.Image{ID: id, State: "available", Architecture: "arm64_mac", Marketplace: id == soldImage}, nil
}

func (region) Instances(context.Context, ...fleet.InstanceID) (map[fleet.InstanceID]fleet.Instance, error) {
	return nil, nil
}

func (region) Firmware(context.Context, string) (map[fleet.HostID]fleet.Firmware, error) {
	return nil, nil
}

func (region) TemplateVersion(_ context.Context, ref fleet.TemplateRef) (version fleet.TemplateVersion, _ error) {
	if ref.ID == "lt-macs" {
		version.Number, version.Type = 1, "mac2.metal"
	}
	return version, nil
}
