package account

import (
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

// getInstanceProfile knows every profile, each with a role of the same name.
func (a *Account) getInstanceProfile(call *wire.Call, in *iam.GetInstanceProfileInput) (*iam.GetInstanceProfileOutput, error) {
	name := *in.InstanceProfileName
	arn := func(kind string) *string { return new("arn:aws:iam::" + ID + ":" + kind + "/" + name) }
	profile := &types.InstanceProfile{InstanceProfileName: &name, Arn: arn("instance-profile"), Roles: []types.Role{{RoleName: &name, Arn: arn("role")}}}
	return &iam.GetInstanceProfileOutput{InstanceProfile: profile}, call.Authorize(wire.Access{Resources: []wire.Resource{{ARN: *profile.Arn}}})
}
