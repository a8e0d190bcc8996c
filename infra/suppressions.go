package infra

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/cdklabs/cdk-nag-go/cdknag/v2"
)

// These travel with the construct, so that an app that runs cdk-nag is clean too.

// wildcardReasons explain each kind of wildcard in a function's policy. A new
// kind fails the test until it has a reason here.
var wildcardReasons = []struct{ finding, reason string }{
	{`/^Action::(ec2|autoscaling):Describe\*$/`, "These only read. User data of instances that are not managed is denied by another statement."},
	{`/^Resource::\*$/`, "Describe calls and SendTaskSuccess accept no resource, and the configuration may allow * on purpose."},
	{`/^Resource::arn:.*:(ec2|autoscaling):/`, "The fleet's ids are not known at deployment. Instances, groups and hosts are limited by the macwarden:managed tag, images by owner, and the rest by account and Region."},
	{`/^Resource::arn:.*:elasticloadbalancing:.*:targetgroup/`, "A swap takes a member out of its group's target groups, whose ARNs are not known at deployment."},
	{`/^Resource::arn:.*:states:.*:execution:macwarden-/`, "Executions of this stack's own state machines, whose names are made at run time."},
	{`/^Resource::arn:.*:license-manager:/`, "A relaunch keeps whichever licence configurations the instance had."},
	{`/^Resource::arn:.*:resource-groups:/`, "Any resource group's settings may be read. Only those in the configuration may be changed; their ARNs can end in an id."},
	{`/^Resource::arn:.*:(ssm|iam|kms|route53):/`, "AWS's public image parameters, and the patterns that the configuration names under allow."},
}

func explainWildcards(role constructs.IConstruct) {
	var suppressions []*cdknag.NagPackSuppression
	for _, wildcard := range wildcardReasons {
		suppressions = append(suppressions, &cdknag.NagPackSuppression{
			Id: new("AwsSolutions-IAM5"), Reason: &wildcard.reason,
			AppliesTo: &[]any{&cdknag.RegexAppliesTo{Regex: &wildcard.finding}},
		})
	}
	cdknag.NagSuppressions_AddResourceSuppressions(role, &suppressions, nil)
}

func explainStateMachine(machine constructs.IConstruct) {
	machine.Node().DefaultChild().(awscdk.CfnResource).AddMetadata(new("cfn-lint"), map[string]any{
		"config": map[string]any{"ignore_checks": []string{"E3601"}},
		"reason": "E3601 refuses a substitution inside an ARN, and OutputPath on a Succeed state. Both are valid; asl-validator checks the definitions instead.",
	})
	cdknag.NagSuppressions_AddResourceSuppressions(machine, &[]*cdknag.NagPackSuppression{
		{Id: new("AwsSolutions-SF1"), Reason: new("A Standard execution keeps its whole history for 90 days and each step writes a log. Log delivery would need the right to change any log group's policy.")},
		{Id: new("AwsSolutions-SF2"), Reason: new("An execution waits for hours on one function. A trace adds nothing to its history.")},
	}, nil)
}

func suppress(construct constructs.IConstruct, rule, reason string) {
	cdknag.NagSuppressions_AddResourceSuppressions(construct, &[]*cdknag.NagPackSuppression{{Id: &rule, Reason: &reason}}, new(true))
}
