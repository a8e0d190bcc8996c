package fleet

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A Disk is a block device mapping of a launch template. What is zero is left to the image, or to EC2.
type Disk struct {
	Device   string `json:"device"`
	Snapshot string `json:"snapshot,omitempty"`
	Volume   Volume `json:"volume,omitzero"`
	// Kept is set if the volume outlives its instance.
	Kept bool `json:"kept,omitempty"`
}

// A TemplateLaunch is what a template version launches outside a group. macwarden makes the
// launch from these values, so that a record holds all that it takes to repeat or undo it.
type TemplateLaunch struct {
	Version TemplateVersion
	// Spec is zero wherever the template says nothing. It has at least one interface.
	Spec  Spec
	Disks []Disk
	// Suppress lists the image's devices that it leaves out.
	Suppress []string
	// InterfaceTags are for the interfaces that a launch makes.
	InterfaceTags Tags
	// Private is set if it rules out a public address.
	Private bool
	// Unsupported names what it sets, and macwarden cannot pass on to a launch.
	Unsupported []string
}

// Over returns an instance's specification with the template's settings, and names those that
// differ. A setting that the template leaves to a default stays as the instance has it.
func (t TemplateLaunch) Over(spec Spec, rootDevice string) (_ Spec, differences []string) {
	note := func(what string, changed ...bool) {
		if slices.Contains(changed, true) {
			differences = append(differences, what)
		}
	}
	has, wants := &spec.Settings, t.Spec.Settings
	note("key pair", set(&has.Key, wants.Key))
	// A template may name a profile that EC2 reports by its ARN.
	note("instance profile", path.Base(has.Profile) != path.Base(wants.Profile) && set(&has.Profile, wants.Profile))
	if slices.ContainsFunc(wants.Licences, func(licence string) bool { return !slices.Contains(has.Licences, licence) }) {
		has.Licences, differences = wants.Licences, append(differences, "licence configuration")
	}
	note("metadata options", setIfGiven(&has.Metadata.Endpoint, wants.Metadata.Endpoint), setIfGiven(&has.Metadata.Tokens, wants.Metadata.Tokens),
		setIfGiven(&has.Metadata.IPv6, wants.Metadata.IPv6), setIfGiven(&has.Metadata.Tags, wants.Metadata.Tags), setIfGiven(&has.Metadata.HopLimit, wants.Metadata.HopLimit))
	note("hostname options", setIfGiven(&has.Hostname.Type, wants.Hostname.Type), setIfGiven(&has.Hostname.A, wants.Hostname.A), setIfGiven(&has.Hostname.AAAA, wants.Hostname.AAAA))
	note("monitoring", set(&has.Monitoring, wants.Monitoring))
	note("recovery setting", set(&has.NoRecovery, wants.NoRecovery))
	note("shutdown behaviour", setIfGiven(&spec.Shutdown, t.Spec.Shutdown))
	note("protection", setIfGiven(&spec.NoTermination, t.Spec.NoTermination), setIfGiven(&spec.NoStop, t.Spec.NoStop))
	// A Mac is optimized whatever it reports.
	has.EBSOptimized = has.EBSOptimized || wants.EBSOptimized

	root, volume := t.Root(rootDevice), &spec.RootVolume
	// EC2 reports a key by its ARN, which cannot be told from an alias.
	sameKey := strings.HasSuffix(volume.Key, root.Volume.Key) || volume.Encrypted && strings.Contains(root.Volume.Key, "alias/")
	if setIfGiven(&volume.Type, root.Volume.Type) {
		volume.IOPS, volume.Throughput, differences = 0, 0, append(differences, "root volume type")
	}
	note("root volume", set(&volume.GiB, max(volume.GiB, root.Volume.GiB)), setIfGiven(&volume.IOPS, root.Volume.IOPS), setIfGiven(&volume.Throughput, root.Volume.Throughput),
		setIfGiven(&volume.Encrypted, root.Volume.Encrypted), !sameKey && set(&volume.Key, root.Volume.Key))
	note("data volumes", len(t.NewDisks(spec.Instance, rootDevice)) > 0)
	return spec, differences
}

// Root is the mapping of an image's root device; zero if the template has none.
func (t TemplateLaunch) Root(device string) Disk {
	if i := slices.IndexFunc(t.Disks, func(disk Disk) bool { return disk.Device == device }); i >= 0 {
		return t.Disks[i]
	}
	return Disk{}
}

// NewDisks are the data volumes of the template that an instance lacks.
func (t TemplateLaunch) NewDisks(instance Instance, rootDevice string) []Disk {
	return slices.DeleteFunc(slices.Clone(t.Disks), func(disk Disk) bool {
		return disk.Device == rootDevice || slices.ContainsFunc(instance.Data, func(a Attachment) bool { return a.Device == disk.Device })
	})
}

// Fixed names what the template wants otherwise, and an instance passes on to each successor.
func (t TemplateLaunch) Fixed(instance Instance) (differences []string) {
	differs := func(has, wants string) bool { return wants != "" && has != wants }
	for _, wants := range t.Spec.Interfaces {
		switch has, exists := InterfaceAt(instance.Interfaces, wants.Index); {
		case !exists, differs(string(has.ID), string(wants.ID)):
			differences = append(differences, "network interface")
		case differs(has.Subnet, wants.Subnet):
			differences = append(differences, "subnet")
		case differs(has.PrivateIP, wants.PrivateIP):
			differences = append(differences, "private address")
		}
	}
	if differs(instance.Placement.Zone, t.Spec.Placement.Zone) {
		differences = append(differences, "zone")
	}
	if differs(instance.Placement.ResourceGroup, t.Spec.Placement.ResourceGroup) {
		differences = append(differences, "host resource group")
	}
	return differences
}

// Regrouped gives the interfaces of an instance whose security groups are not the template's, with those.
func (t TemplateLaunch) Regrouped(instance Instance) (changed []Interface) {
	for _, wants := range t.Spec.Interfaces {
		if nic, exists := InterfaceAt(instance.Interfaces, wants.Index); exists && len(wants.SecurityGroups) > 0 && !slices.Equal(nic.SecurityGroups, wants.SecurityGroups) {
			nic.SecurityGroups = wants.SecurityGroups
			changed = append(changed, nic)
		}
	}
	return changed
}

// set reports whether it has changed a setting.
func set[Value comparable](setting *Value, value Value) (changed bool) {
	changed, *setting = *setting != value, value
	return changed
}

// setIfGiven is set, unless the value is zero.
func setIfGiven[Value comparable](setting *Value, value Value) (changed bool) {
	return set(setting, cmp.Or(value, *setting))
}
