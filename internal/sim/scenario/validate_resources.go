package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const maxVolumeGiB = 65_536

// Processes are those of an Auto Scaling group that can be suspended.
func Processes() []string {
	return []string{
		"AZRebalance", "AddToLoadBalancer", "AlarmNotification", "HealthCheck", "InstanceRefresh",
		"Launch", "ReplaceUnhealthy", "ScheduledActions", "Terminate",
	}
}

func (v *validator) zones() {
	if len(v.Zones) == 0 {
		v.Zones = []Zone{{Name: "us-east-1a"}}
	}
	for i, zone := range v.Zones {
		at := item("zones", i)
		v.declare(at+"name", zoneKind, zone.Name, i)
		if v.matches(at+"name", zone.Name, zonePattern, "us-east-1a"); v.err != nil {
			return
		}
		v.require(zone.Name[:len(zone.Name)-1] == v.Region(), at+"name", "is in another Region than the first zone")
		v.require(zone.Capacity == nil || *zone.Capacity >= 0, at+"capacity", "cannot be negative")
		for _, offered := range zone.Offers {
			v.matches(at+"offers", offered, typePattern, defaultType)
		}
	}
	v.between("subnets", len(v.Subnets), 0, 200)
	for i := range v.Subnets {
		subnet, at := &v.Subnets[i], item("subnets", i)
		v.declare(at+"id", subnetKind, subnet.ID, i)
		v.zone(at, &subnet.Zone)
	}
}

func (v *validator) zone(at string, name *string) {
	*name = cmp.Or(*name, v.Zones[0].Name)
	v.refer(at+"zone", zoneKind, *name)
}

func (v *validator) images() {
	for i, image := range v.Images {
		at := item("images", i)
		v.declare(at+"id", imageKind, image.ID, i)
		v.oneOf(at+"arch", image.Arch, "arm64_mac", "x86_64_mac", "arm64", "x86_64")
		v.oneOf(at+"state", image.State, "available", "pending", "failed", "disabled", "deregistered")
		v.between(at+"rootGiB", int(image.RootGiB), 1, maxVolumeGiB)
		v.between(at+"dataVolumes", image.DataVolumes, 0, 4)
		if len(image.Owner) != 12 || strings.Trim(image.Owner, "0123456789") != "" {
			v.oneOf(at+"owner", image.Owner, "self", "amazon")
		}
		if image.MacOS != "" {
			v.matches(at+"macOS", image.MacOS, versionPattern, "15.6")
		}
	}
}

func (v *validator) hosts() {
	for i := range v.Hosts {
		host, at := &v.Hosts[i], item("hosts", i)
		v.declare(at+"id", hostKind, host.ID, i)
		v.matches(at+"type", host.Type, typePattern, defaultType)
		v.require(IsMac(host.Type), at+"type", "only Mac hosts are simulated; give an ordinary instance a type and no host")
		v.require(host.ScrubLeft == 0 || host.State == "available", at+"scrubLeft", "cannot be combined with a state")
		v.zone(at, &host.Zone)
		for _, version := range host.MacOS {
			v.matches(at+"macOS", version, versionPattern, "15.6")
		}
		for _, image := range host.CannotBoot {
			v.refer(at+"cannotBoot", imageKind, image)
		}
		if host.ResourceGroup != "" {
			v.refer(at+"resourceGroup", resourceGroupKind, host.ResourceGroup)
		}
	}
}

func (v *validator) instances() {
	occupants := map[string]string{}
	for i := range v.Instances {
		instance, at := &v.Instances[i], item("instances", i)
		v.declare(at+"id", instanceKind, instance.ID, i)
		v.oneOf(at+"state", instance.State, "running", "stopped")
		v.oneOf(at+"affinity", instance.Affinity, "default", "host")
		v.oneOf(at+"rootType", instance.RootType, "gp2", "gp3", "io1", "io2")
		v.oneOf(at+"swapEnds", instance.SwapEnds, "succeeded", "failed", "failed-detached")
		v.require(instance.RootIOPS == 0 || instance.RootIOPS > 0 && instance.RootType != "gp2", at+"rootIops", "want a positive number, and gp3, io1 or io2")
		v.require(instance.RootThroughput == 0 || instance.RootThroughput > 0 && instance.RootType == "gp3", at+"rootThroughput", "want a positive number, and gp3")
		v.require(instance.RootIOPS > 0 || !strings.HasPrefix(instance.RootType, "io"), at+"rootType", "needs rootIops")
		v.require(!instance.PublicIP || instance.ExtraInterfaces == 0, at+"publicIp", "AWS assigns none to an instance with several interfaces")
		v.require(len(instance.UserData) <= 16<<10, at+"userData", "is longer than 16 KiB")
		v.between(at+"dataVolumes", instance.DataVolumes, 0, 16)
		v.between(at+"extraInterfaces", instance.ExtraInterfaces, 0, 7)
		v.placement(at, instance, occupants)
		v.bootsFrom(at, instance.Image, instance.Type, &instance.RootGiB)
	}
}

func (v *validator) placement(at string, instance *Instance, occupants map[string]string) {
	if instance.Host == "" {
		v.require(instance.Type != "" && !IsMac(instance.Type), at+"host", "is required, unless an ordinary type is given")
		v.matches(at+"type", instance.Type, typePattern, "m5.large")
		v.zone(at, &instance.Zone)
		return
	}
	index, ok := v.refer(at+"host", hostKind, instance.Host)
	if !ok {
		return
	}
	host := v.Hosts[index]
	instance.Type, instance.Zone = cmp.Or(instance.Type, host.Type), cmp.Or(instance.Zone, host.Zone)
	v.require(instance.Type == host.Type, at+"type", "is not that of its host")
	v.require(instance.Zone == host.Zone, at+"zone", "is not that of its host")
	if instance.State == "running" {
		v.require(occupants[host.ID] == "", at+"host", "already runs "+occupants[host.ID])
		v.require(host.ScrubLeft == 0, at+"host", "is being scrubbed, so nothing runs on it")
		occupants[host.ID] = instance.ID
	}
}

func (v *validator) bootsFrom(at, imageID, instanceType string, rootGiB *int32) {
	if parameter, ok := strings.CutPrefix(imageID, "resolve:ssm:"); ok && strings.HasPrefix(at, "groups") {
		v.refer(at+"image", parameterKind, parameter)
		imageID = v.Parameters[parameter]
	}
	index, ok := v.refer(at+"image", imageKind, imageID)
	if !ok {
		return
	}
	image := v.Images[index]
	if want := Architecture(instanceType); image.Arch != want {
		v.failf(at+"image", "%s is %s, and %s needs %s", image.ID, image.Arch, instanceType, want)
	}
	if *rootGiB != 0 {
		v.between(at+"rootGiB", int(*rootGiB), int(image.RootGiB), maxVolumeGiB)
	}
}

func (v *validator) groups() {
	for i := range v.Groups {
		group, at := &v.Groups[i], item("groups", i)
		v.declare(at+"name", groupKind, group.Name, i)
		v.matches(at+"type", group.Type, typePattern, defaultType)
		v.bootsFrom(at, group.Image, group.Type, &group.RootGiB)
		v.groupSize(at, group)
		v.groupTemplate(at, group)
		v.oneOf(at+"afterJob", string(group.AfterJob), string(Stays), string(Resets), string(Terminates))
		v.oneOf(at+"version", group.Version, "$Latest", "$Default", "1")
		v.oneOf(at+"source", group.Source, "template", "mixed", "images", "weighted", "requirements", "launch-configuration")
		v.require(group.Source != "requirements" || !IsMac(group.Type), at+"source", "a Mac is never chosen by instance requirements")
		if len(group.Zones) == 0 {
			group.Zones = []string{v.Zones[0].Name}
		}
		for _, zone := range group.Zones {
			if index, ok := v.refer(at+"zones", zoneKind, zone); ok {
				offers := v.Zones[index].Offers
				v.require(offers == nil || slices.Contains(offers, group.Type) || group.Size == 0, at+"zones", fmt.Sprintf("%s does not offer %s", zone, group.Type))
			}
		}
		for _, process := range group.Suspended {
			v.oneOf(at+"suspended", process, Processes()...)
		}
		if group.ResourceGroup != "" {
			v.refer(at+"resourceGroup", resourceGroupKind, group.ResourceGroup)
			v.require(!group.AutoAllocate && !group.AutoRelease && !group.AutoPlacement, at+"resourceGroup", "has its own autoAllocate and autoRelease, and no autoPlacement")
		} else {
			v.require(!v.has(resourceGroupKind, group.Name+"-hosts"), at+"name", "its own resource group's name, "+group.Name+"-hosts, is taken")
		}
	}
}

func (v *validator) groupTemplate(at string, group *Group) {
	follows := strings.HasPrefix(group.Image, "resolve:ssm:")
	v.require(follows || !group.TextParameter, at+"textParameter", "needs an image from a parameter")
	v.require(!follows || group.Source != "images" && group.Source != "requirements", at+"source", "does not go with an image from a parameter")
	if group.Market != "" {
		v.oneOf(at+"market", group.Market, "spot", "reserved")
		v.require(!IsMac(group.Type), at+"market", "a Mac is always On-Demand, on a host")
	}
	if group.TerminationPolicy != "" {
		v.oneOf(at+"terminationPolicy", group.TerminationPolicy, "newest", "nobody")
	}
	for i, volume := range group.Volumes {
		at := item(at+"volumes", i)
		v.require(strings.HasPrefix(volume.Device, "/dev/"), at+"device", "want a device such as /dev/sdf")
		v.between(at+"gib", int(volume.GiB), 0, maxVolumeGiB)
		if volume.InitializationRate != 0 {
			v.between(at+"initializationRate", int(volume.InitializationRate), 100, 300)
		}
	}
}

func (v *validator) groupSize(at string, group *Group) {
	group.Min, group.Max = cmp.Or(group.Min, new(group.Size)), cmp.Or(group.Max, new(group.Size))
	v.between(at+"size", int(group.Size), 0, MaxHosts)
	v.between(at+"min", int(*group.Min), 0, int(group.Size))
	v.between(at+"max", int(*group.Max), int(group.Size), MaxHosts)
	v.between(at+"spareHosts", int(group.SpareHosts), 0, MaxHosts)
	v.between(at+"standbyInstances", int(group.StandbyInstances), 0, MaxHosts)
	v.between(at+"protectedInstances", int(group.ProtectedInstances), 0, int(group.Size))
	v.require(IsMac(group.Type) || group.SpareHosts == 0, at+"spareHosts", "an ordinary type has no hosts")
}
