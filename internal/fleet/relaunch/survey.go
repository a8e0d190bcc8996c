package relaunch

import (
	"slices"

	"github.com/macwarden/macwarden/internal/fleet"
)

// A Survey is all that is read before an operation on one instance is planned.
type Survey struct {
	fleet.InstanceHosts
	// Image is the image asked for, or else the present one. OldImage is the
	// present one. Either is nil if it no longer exists.
	Image, OldImage *fleet.Image
	// Type is the instance type asked for, or else the present one.
	Type fleet.TypeInfo
	// Occupants gives the state of the instances on allowed hosts.
	Occupants map[fleet.InstanceID]fleet.InstanceState
	Firmware  map[fleet.HostID]fleet.Firmware
	// Subnets are those of the instance's VPC; read only for a surge.
	Subnets []fleet.Subnet
	// Swapped is set if the root no longer comes from the image of the launch.
	Swapped bool
	// Avoid are hosts on which the image has failed although it boots elsewhere.
	Avoid []fleet.HostID
	// EncryptsByDefault is read only if the present root is not encrypted (S9).
	EncryptsByDefault bool
	// InstanceStore is set if the present type has one (I13).
	InstanceStore bool
	// Template is read for the launch or relaunch of a declared Mac.
	Template fleet.TemplateLaunch
	// Group is read for the reset or retirement of a member.
	Group *fleet.Group
	// Earlier is set for a rollback.
	Earlier *Earlier
}

// subnetsLike picks, for each zone, the subnet that most resembles a given one.
// A public subnet never stands in for a private one, nor the reverse.
func subnetsLike(id string, subnets []fleet.Subnet) map[string]string {
	i := slices.IndexFunc(subnets, func(s fleet.Subnet) bool { return s.ID == id })
	if i < 0 {
		return nil
	}
	model, best, chosen := subnets[i], map[string]int{}, map[string]string{}
	for _, subnet := range subnets {
		likeness := 1
		for key, value := range model.Tags {
			if subnet.Tags[key] == value {
				likeness++
			}
		}
		if subnet.Public == model.Public && subnet.Free > 0 && likeness > best[subnet.Zone] {
			best[subnet.Zone], chosen[subnet.Zone] = likeness, subnet.ID
		}
	}
	chosen[model.Zone] = model.ID
	return chosen
}
