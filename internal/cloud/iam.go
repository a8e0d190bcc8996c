package cloud

import (
	"context"
	"fmt"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
)

// ProfileRole gives the ARN of the role in an instance profile.
func (a *Account) ProfileRole(ctx context.Context, profileARN string) (string, error) {
	out, err := iam.NewFromConfig(a.config).GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: text(path.Base(profileARN))})
	if err != nil {
		return "", err
	}
	if out.InstanceProfile == nil || len(out.InstanceProfile.Roles) == 0 {
		return "", fmt.Errorf("%s holds no role", profileARN)
	}
	return aws.ToString(out.InstanceProfile.Roles[0].Arn), nil
}
