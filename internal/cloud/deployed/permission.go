package deployed

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/lambda"

	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
)

// LetInvoke lets a role call one of the stack's functions, unless it may already.
func (s *Stack) LetInvoke(ctx context.Context, function, roleARN string) error {
	digest := sha256.Sum256([]byte(roleARN))
	_, err := lambda.NewFromConfig(s.config).AddPermission(ctx, &lambda.AddPermissionInput{
		FunctionName: new(wiring.NamePrefix + function), StatementId: new(fmt.Sprintf("role-%x", digest[:8])), Action: new("lambda:InvokeFunction"), Principal: &roleARN,
	})
	if refusal, refused := cloud.AsRefusal(err); refused && refusal.Code == "ResourceConflictException" && strings.Contains(refusal.Message, "already exists") {
		return nil
	}
	return err
}
