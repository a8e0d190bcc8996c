// Package lookup reads the services that only the command needs. Each service
// that is linked adds to a program's start-up, so no Lambda imports this.
package lookup

import (
	"context"
	"fmt"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
)

// ProfileRole gives the ARN of the role in an instance profile.
func ProfileRole(ctx context.Context, config aws.Config, profileARN string) (string, error) {
	out, err := iam.NewFromConfig(config).GetInstanceProfile(ctx, &iam.GetInstanceProfileInput{InstanceProfileName: aws.String(path.Base(profileARN))})
	if err != nil {
		return "", err
	}
	if out.InstanceProfile == nil || len(out.InstanceProfile.Roles) == 0 {
		return "", fmt.Errorf("%s holds no role", profileARN)
	}
	return aws.ToString(out.InstanceProfile.Roles[0].Arn), nil
}
