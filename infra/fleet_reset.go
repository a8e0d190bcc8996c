package infra

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"

	"github.com/macwarden/macwarden/internal/fleet"
)

// allowReset lets a Mac ask for a clean root: it may set that one tag, on its own instance only.
func (f *Fleet) allowReset() {
	instances := "arn:" + *awscdk.Aws_PARTITION() + ":ec2:" + *awscdk.Aws_REGION() + ":" + *awscdk.Aws_ACCOUNT_ID() + ":instance/"
	f.Role.AddToPrincipalPolicy(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Sid: new("AskForItsOwnReset"), Actions: &[]*string{new("ec2:CreateTags")}, Resources: &[]*string{new(instances + "*")},
		Conditions: &map[string]any{
			"ArnEquals":                 map[string][]string{"ec2:SourceInstanceARN": {instances + "${ec2:InstanceID}"}},
			"StringEquals":              map[string][]string{"aws:RequestTag/" + fleet.TagReset: {fleet.ResetNow}},
			"ForAllValues:StringEquals": map[string][]string{"aws:TagKeys": {fleet.TagReset}},
		},
	}))
	suppress(f.Role.Node().FindChild(new("DefaultPolicy")), "AwsSolutions-IAM5", "A condition limits the statement to the instance that makes the call.")
}
