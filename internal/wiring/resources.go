package wiring

import "time"

// The functions behind a fleet's custom resources.
const (
	FleetSubnets  = "fleet-subnets"
	FleetTeardown = "fleet-teardown"
)

// FleetFunctions lists the Lambdas of a fleet's own stack. The Stack that their
// grants are given allows that fleet alone.
var FleetFunctions = []Function{
	{
		Name:        FleetSubnets,
		Description: "Narrows a fleet's subnets to the zones that offer its type",
		Timeout:     2 * time.Minute,
		MemoryMiB:   256,
		Grants:      []Grant{readOfferings},
	},
	{
		Name:        FleetTeardown,
		Description: "Empties a deleted fleet's host resource group, and names the hosts that are still billed",
		Timeout:     5 * time.Minute,
		MemoryMiB:   256,
		Grants:      []Grant{emptyResourceGroups},
	},
}

func readOfferings(Stack) []Statement {
	return []Statement{{Sid: "ReadOfferings", Actions: []string{"ec2:DescribeInstanceTypeOfferings", "ec2:DescribeSubnets", "ec2:DescribeVpcs"}, Resources: everything}}
}

func emptyResourceGroups(s Stack) []Statement {
	return []Statement{
		{Sid: "EmptyItsResourceGroup", Actions: []string{"resource-groups:ListGroupResources", "resource-groups:UngroupResources"}, Resources: s.resourceGroupARNs()},
		// Resource Groups lists a group's members with its caller's rights.
		{Sid: "ReadHosts", Actions: []string{"ec2:DescribeHosts", "tag:GetResources"}, Resources: everything},
		{Sid: "NameBilledHosts", Actions: []string{"sns:Publish"}, Resources: []string{s.TopicARN}},
		{Sid: "PublishWithTheTopicsKey", Actions: []string{"kms:Decrypt", "kms:GenerateDataKey"}, Resources: s.Config.Allow.Keys,
			Conditions: when(StringEquals, "kms:ViaService", "sns."+s.Region+".amazonaws.com")},
	}
}
