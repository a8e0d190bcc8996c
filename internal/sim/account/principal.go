package account

import (
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	ststypes "github.com/aws/aws-sdk-go-v2/service/sts/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

// The role that commands have assumed.
const (
	operatorName = "operator"
	operatorRole = "arn:aws:iam::" + ID + ":role/" + operatorName
)

// simulatePrincipalPolicy judges actions as the caller's own calls would be judged. As in
// IAM's simulator, a resource has only the tags that the request gives it.
func (a *Account) simulatePrincipalPolicy(call *wire.Call, in *iam.SimulatePrincipalPolicyInput) (*iam.SimulatePrincipalPolicyOutput, error) {
	source := aws.ToString(in.PolicySourceArn)
	if err := call.Authorize(onARN(source)); err != nil {
		return nil, err
	}
	if source != operatorRole {
		return nil, &wire.Error{Status: http.StatusNotFound, Code: "NoSuchEntity", Message: "The entity " + source + " cannot be found."}
	}
	access := wire.Access{Keys: map[string]string{}}
	for _, entry := range in.ContextEntries {
		access.Keys[aws.ToString(entry.ContextKeyName)] = strings.Join(entry.ContextKeyValues, ",")
	}
	for _, arn := range in.ResourceArns {
		access.Resources = append(access.Resources, wire.Resource{ARN: arn})
	}
	out := &iam.SimulatePrincipalPolicyOutput{}
	for _, action := range in.ActionNames {
		result := types.EvaluationResult{EvalActionName: &action, EvalDecision: types.PolicyEvaluationDecisionTypeAllowed}
		if access.Action = action; call.Authorize(access) != nil {
			result.EvalDecision = types.PolicyEvaluationDecisionTypeImplicitDeny
		}
		out.EvaluationResults = append(out.EvaluationResults, result)
	}
	return out, nil
}

// assumeRole has one role to give, which can do all that its caller can. Its credentials
// expire by the real clock, since only a client outside the simulation asks for them.
func (a *Account) assumeRole(call *wire.Call, in *sts.AssumeRoleInput) (*sts.AssumeRoleOutput, error) {
	role := aws.ToString(in.RoleArn)
	if err := call.Authorize(onARN(role)); err != nil {
		return nil, err
	}
	if role != operatorRole {
		return nil, &wire.Error{Status: http.StatusForbidden, Code: "AccessDenied", Message: "The caller is not authorized to perform: sts:AssumeRole on resource: " + role + ". The simulated account has only " + operatorRole + "."}
	}
	expires := time.Now().Add(time.Duration(valueOr(in.DurationSeconds, 3600)) * time.Second)
	return &sts.AssumeRoleOutput{Credentials: &ststypes.Credentials{AccessKeyId: new("ASIASIMULATED"), SecretAccessKey: new("simulated"), SessionToken: new("simulated"), Expiration: &expires}}, nil
}
