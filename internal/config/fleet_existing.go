package config

import "strings"

// A group's name goes into IAM's patterns, so it may hold no wildcard or variable.
var groupNameForm = newForm(`[^\x00-\x1f:*?$]{1,255}`, "an Auto Scaling group's name, without : * ? or $")

// existing refuses the keys that would have no effect on a group or template that someone else made.
func (c *fleetCheck) existing() {
	t := c.Template
	decides := "template " + t.ID
	switch {
	case c.Group != "":
		decides = "group"
		c.form("group", c.Group, groupNameForm)
		c.require(t.ID != "", "group", "template.id is missing: the stack must be allowed to use the group's launch template")
		c.leaveOut(decides, map[string]bool{
			"type": c.Type != "", "network.vpc": c.Network.VPC != "", "network.subnets": len(c.Network.Subnets) > 0, "template.version": t.Version != "",
			"min": c.Min != 0, "max": c.Max != nil, "desired": c.Desired != nil, "healthCheckGrace": c.HealthCheckGrace != nil,
			"protectFromScaleIn": c.ProtectFromScaleIn, "tags": len(c.Tags) > 0, "targetGroups": len(c.TargetGroups) > 0,
		})
	case t.ID != "":
		c.require(t.Version != "" && !strings.HasPrefix(t.Version, "$L") && !strings.HasPrefix(t.Version, "$D"), "template.version", "CloudFormation needs the number of an existing template's version")
	default:
		return
	}
	c.leaveOut(decides, map[string]bool{
		"image": c.Image != "", "keyName": c.KeyName != "", "userDataFile": c.UserDataFile != "", "blockDevices": len(c.BlockDevices) > 0,
		"metadata": c.Metadata != Metadata{}, "resourceTags": len(c.ResourceTags) > 0, "template.name": t.Name != "", "template.tags": len(t.Tags) > 0,
		"network.securityGroups": len(c.Network.SecurityGroups) > 0, "network.publicIp": c.Network.PublicIP != nil,
		"role.policies": len(c.Role.Policies) > 0, "role.instanceProfile": c.Role.InstanceProfile != "",
		"hosts.autoAllocate": c.Hosts.AutoAllocate, "hosts.autoRelease": c.Hosts.AutoRelease, "hosts.licenses": len(c.Hosts.Licenses) > 0,
	})
}

func (c *fleetCheck) leaveOut(decides string, given map[string]bool) {
	for _, path := range sorted(given) {
		c.require(!given[path], path, "the existing %s decides this; leave it out", decides)
	}
}
